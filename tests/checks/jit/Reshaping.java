// Code whose paths and loops the compiler copies, skips or nests, run until it is hot and then with surprises.
// options: -Xbatch -Xmn2m
import static support.Check.*;

import module java.base;

public class Reshaping {
    static final int MAX = Integer.MAX_VALUE, MIN = Integer.MIN_VALUE;

    // Each side of the first branch gets a copy of the checks that the load of longs[0] relies on.
    static long checkedInCopies(int count, boolean flag, long[] longs) {
        long sum = 0;
        for (int i = 0; i < count; i++) {
            int known = flag ? 1 : 2;
            sum ^= longs[i];
            if (known == 1) sum += 3;
            sum += longs[0] + longs[1];
        }
        return sum;
    }

    static long idle(int from, int to, int step) {
        long sum = 5; int wrapping = 1, i;
        for (i = from; i < to; i += 3) { sum += step; wrapping -= 1_000_003; }
        for (int k = to; k > from; k--) wrapping += step;
        return sum * 31 + wrapping + i;
    }

    // Runs once, so it is entered in its innermost loop.
    static long nested(int size) {
        int[][] table = new int[size][size];
        for (int round = 1; round <= 3; round++)
            for (int row = 1; row < size; row++)
                for (int column = 1; column < size; column++)
                    table[row][column] += (table[row - 1][column - 1] ^ row) + round;
        return Arrays.deepHashCode(table);
    }

    // Collections move both arrays while the loop holds their addresses.
    static long allocating(int count) {
        long[] numbers = new long[count];
        Object[] boxes = new Object[count];
        for (int i = 1; i < count; i++) {
            numbers[i] = numbers[i - 1] * 31 + i;
            boxes[i] = new long[] {numbers[i], 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0};
        }
        return numbers[count - 1] + ((long[]) boxes[count / 2])[0];
    }

    static class Base { int[] data = {1}; }
    static class Left extends Base {}
    static class Right extends Base {}
    static class Stranger { int bits = 0x7ffffff0; }
    static class Shape { int run(int count) { return 0; } }
    static class Plain extends Shape { int bits = 0x7ffffff0; }
    static class Large extends Shape {
        int[] data = {1};
        int run(int count) { int sum = 0; for (int i = 0; i < count; i++) if ((i & 15) == 0) sum += data.length; return sum; }
    }

    // In these three, only a test within the loop makes an invariant load safe.
    static int testedOnEachPath(Object value, int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) {
            Base base;
            if (value instanceof Left left) base = left; else if (value instanceof Right right) base = right; else { sum--; continue; }
            sum += base.data.length * i;
        }
        return sum;
    }

    static int testedAgainstVaryingClass(Class<?>[] types, Stranger value) {
        int sum = 0;
        for (Class<?> type : types) if (type.isInstance(value)) sum += value.bits;
        return sum;
    }

    static int testedRarely(Shape shape, int count) {
        int sum = shape.hashCode() & 0;
        for (int i = 0; i < count; i++) if ((i & 15) == 0) sum += shape.run(200);
        return sum;
    }

    static void keepLoadsBehindTests() {
        var harmless = new Stranger();
        harmless.bits = 0;
        Object[] values = {new Left(), new Right(), new Left(), new Right(), harmless};
        Class<?>[] types = {Stranger.class, String.class, Object.class, Stranger.class, Integer.class};
        Shape[] shapes = {new Large() {}, new Large() {}};
        long warm = new Plain().run(1);
        for (int i = 0; i < 20_000; i++)
            warm += testedOnEachPath(values[i % (i < 100 ? 5 : 4)], 10) + testedAgainstVaryingClass(types, harmless) + testedRarely(shapes[i & 1], 32);
        say(warm, testedOnEachPath(new Stranger(), 10), testedAgainstVaryingClass(types, null), testedRarely(new Plain(), 32));
    }

    // The first handler needs no exception, and the second does.
    static long caught(int[] table, int index, Object value) {
        long sum = index;
        try {
            sum += 7 + sum * (100 / table[index]) + ((String) value).length();
        } catch (ArithmeticException | IndexOutOfBoundsException ignored) {
            sum -= 1000;
        } catch (RuntimeException e) {
            sum += e.getClass().getName().length();
        }
        return sum;
    }

    static int lengthOfCast(Object value) { return ((String) value).length(); }

    static String outcome(LongSupplier action) {
        try {
            return "" + action.getAsLong();
        } catch (RuntimeException e) {
            return e.getClass().getSimpleName();
        }
    }

    public static void main(String[] args) {
        long[] longs = LongStream.range(7, 47).toArray();
        long warm = 0;
        for (int i = 0; i < 20_000; i++) warm += checkedInCopies(30, i % 3 == 0, longs) + idle(i % 5, 90, i) + allocating(200) + lengthOfCast("x" + i);
        say(warm, nested(700));
        keepLoadsBehindTests();
        int[] table = {1, 0, 5};
        for (int i = 0; i < 40_000; i++) warm += caught(i % 11 == 0 ? null : table, i % 5 - 1, i % 7 == 0 ? i : "text");
        say(warm);
        for (int count : new int[] {0, 1, 41})
            for (long[] array : new long[][] {null, {}, {1}, longs}) say(count, outcome(() -> checkedInCopies(count, true, array)));
        for (int[] ends : new int[][] {{0, 0}, {9, -9}, {MAX - 50, MAX - 3}, {MIN, MIN + 7}, {-30_000_000, 30_000_001}}) say(idle(ends[0], ends[1], MAX));
        for (Object value : new Object[] {null, 1, "three"}) say(outcome(() -> lengthOfCast(value)));
    }
}
