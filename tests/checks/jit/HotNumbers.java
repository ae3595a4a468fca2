// The arithmetic and the questions about classes that a compiler builds itself, run hot on extreme arguments.
// options: -Xbatch
import static support.Check.*;

import module java.base;

public class HotNumbers {
    static final double[] DOUBLES = {0.0, -0.0, Double.NaN, 1, -1, 0.1, 0.3, 3, -7.5, 0x1p52, 0x1p53 - 1, 1e300, Double.MAX_VALUE, Double.MIN_VALUE,
        3 * Double.MIN_VALUE, Double.MIN_NORMAL, Float.MIN_VALUE, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY};
    static final long[] LONGS = {0, 1, -1, 2, 127, 128, -128, -129, 3037000499L, 3037000500L, -3037000500L, 1L << 31, 1L << 32, -1L << 31, Long.MIN_VALUE, Long.MAX_VALUE};

    record Pair(int a) {}

    static int floating(double x, double y) {
        float f = (float) x, g = (float) y;
        return Arrays.hashCode(new double[] {Math.min(x, y), Math.max(x, y), Math.min(x, x), Math.max(x, 0.0), Math.min(f, g), Math.max(f, g), Math.min(-0.0F, g), x % y, f % g});
    }

    static long product(long x, long y) {
        try {
            return Math.multiplyExact(x, y);
        } catch (ArithmeticException e) {
            return 99;
        }
    }

    static int integral(long x, long y) {
        int i = (int) x, j = (int) y;
        return Arrays.hashCode(new long[] {product(x, y), Long.compress(x, y), Long.expand(x, y), Integer.compress(i, j), Integer.expand(i, j),
            Long.compareUnsigned(x, y), Integer.compareUnsigned(i, j), Integer.compareUnsigned(i, -2)});
    }

    static Object kept;

    // Small values have one box each.
    static int boxes(int value) {
        Character character = (char) value;
        Short number = (short) value;
        if (value % 64 == 0) kept = List.of(character, number);
        boolean areShared = (character > 127 || character == Character.valueOf((char) value)) && (number != (byte) value || number == Short.valueOf((short) value));
        return character + 3 * number + (areShared ? 1 : 0) + kept.hashCode();
    }

    static String describe(Class<?> type) {
        return type.getSuperclass() + " " + type.isHidden() + " " + type.isRecord() + " " + List.class.getSuperclass() + Pair.class.getSuperclass() + int.class.getSuperclass();
    }

    public static void main(String[] args) {
        var random = new SplittableRandom(2);
        Runnable lambda = () -> {};
        List<Class<?>> types = List.of(Object.class, List.class, int.class, void.class, int[].class, List[].class, Pair.class, ArrayList.class, lambda.getClass());
        long floats = 0, integers = 0, boxed = 0, classes = 0;
        for (int round = 0; round < 20_000; round++) {
            double divisor = Math.scalb(random.nextDouble(-1, 1), random.nextInt(-40, 40)), multiple = divisor * (random.nextLong() >> round % 64);
            // Next to a multiple, the rounded quotient is wrong.
            floats = floats * 31 + floating(Math.nextDown(multiple), divisor) + floating(multiple, divisor);
            integers = integers * 31 + integral(random.nextInt(), random.nextInt());
            boxed = boxed * 31 + boxes(round % 3 == 0 ? round % 512 - 192 * Integer.signum(round) : random.nextInt());
            classes = classes * 31 + describe(types.get(round % types.size())).hashCode();
        }
        for (double x : DOUBLES) for (double y : DOUBLES) floats = floats * 31 + floating(x, y);
        for (long x : LONGS) for (long y : LONGS) integers = integers * 31 + integral(x, y);
        say(floats, integers, boxed, classes);
    }
}
