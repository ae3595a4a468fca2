// Copying, cloning and filling, run hot: every short size and overlap, and then the arguments that must throw.
// options: -Xbatch
import static support.Check.*;

import java.lang.reflect.Array;
import module java.base;

public class Copies {
    static final SplittableRandom random = new SplittableRandom(9);
    static final Map<String, Long> hashes = new TreeMap<>();

    interface Work { Object run() throws Exception; }

    static void mix(String name, Work work) {
        Object result;
        try {
            result = work.run();
        } catch (Exception e) {
            result = e.getClass().getName();
        }
        hashes.merge(name, (long) Arrays.deepHashCode(new Object[] {result}), (a, b) -> a * 1_000_003 + b);
    }

    static class Plain {
        Object copy() throws CloneNotSupportedException { return clone(); }
    }

    static class Twin extends Plain implements Cloneable {
        byte small = (byte) random.nextInt();
        long large = random.nextLong();
        final String text = "t" + small;
        @Override public int hashCode() { return Objects.hash(small, large, text); }
    }

    static class Triplet extends Twin {
        int[] more = {random.nextInt()};
        @Override public int hashCode() { return super.hashCode() + more[0]; }
    }

    static void copyAll(int from, int to, int count) {
        long[] longs = random.longs(80).toArray();
        byte[] bytes = new byte[80];
        char[] chars = new char[80];
        int[] ints = new int[80];
        Object[] objects = new Object[80];
        for (int i = 0; i < 80; i++) objects[i] = bytes[i] = (byte) (chars[i] = (char) (ints[i] = (int) longs[i]));
        mix("typed", () -> { System.arraycopy(bytes, from, bytes, to, count); return bytes; });
        mix("typed", () -> { System.arraycopy(chars, from, chars, to, count); return chars; });
        mix("typed", () -> { System.arraycopy(ints, from, ints, to, count); return ints; });
        mix("typed", () -> { System.arraycopy(longs, from, longs, to, count); return longs; });
        mix("typed", () -> { System.arraycopy(objects, from, objects, to, count); return objects; });
        for (Object array : List.of(bytes, chars, ints, longs, objects))
            mix("untyped", () -> { System.arraycopy(array, from, array, to, count); return array; });
        mix("copyOf", () -> new Object[] {Arrays.copyOf(bytes, count), Arrays.copyOfRange(chars, Math.max(from, -1), Math.max(to, -1)), Arrays.copyOf(objects, count, Number[].class), longs.clone()});
        mix("fill", () -> { Arrays.fill(objects, from, from + count, "filler"); return objects; });
        mix("chars", () -> { new String(chars, from, count).getChars(0, count, chars, to); return chars; });
        ByteBuffer direct = DIRECT.clear().put(0, bytes).limit(80);
        mix("direct", () -> { direct.put(to, direct, from, count).get(from, bytes, to, count); return new Object[] {direct, bytes}; });
    }

    static final ByteBuffer DIRECT = ByteBuffer.allocateDirect(80);

    static void copyChecking(int length, int stranger) {
        Object[] from = new Object[length];
        for (int i = 0; i < length; i++) from[i] = i == stranger ? "stranger" : i % 5 == 0 ? null : i % 3 == 0 ? (Object) (long) i : (Object) i;
        Object[] to = new Number[length];
        mix("checked", () -> { System.arraycopy(from, 0, to, 0, length); return null; });
        mix("checked", () -> to);
        mix("fill", () -> { Arrays.fill(to, stranger % 2 == 0 && stranger < length ? "stranger" : length % 2 == 0 ? null : length); return to; });
    }

    static void inspect(Object object) {
        mix("length", () -> Array.getLength(object));
        mix("mismatched", () -> { int[] to = {1, 2}; System.arraycopy(object, 0, to, 0, 1); return to; });
    }

    public static void main(String[] args) {
        for (int round = 0; round < 7000; round++) {
            copyAll(random.nextInt(10), random.nextInt(10), round % 71);
            copyChecking(round % 150, 150);
            mix("clone", (round % 3 == 0 ? new Twin() : new Triplet())::copy);
            inspect(new int[] {round});
        }
        int[] edges = {Integer.MIN_VALUE, -1, 0, 1, 79, 80, 81};
        for (int from : edges) for (int to : edges) for (int count : edges) copyAll(from, to, count);
        for (int stranger = 0; stranger < 150; stranger++) copyChecking(140, stranger);
        mix("clone", new Plain()::copy);
        for (Object object : new Object[] {null, "text", int.class, new float[2], new String[3], new int[0]}) inspect(object);
        hashes.forEach((name, hash) -> say(name, hash));
    }
}
