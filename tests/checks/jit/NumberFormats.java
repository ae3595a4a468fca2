// options: -Xbatch
// Numbers that change their form in hot loops: into bytes of either order, ints, whole numbers, 16-bit floats and text.
import static support.Check.*;

import module java.base;

public class NumberFormats {
    static final double[] ODD = {Double.NaN, -0.0, 0.0, 0x1p31, 0x1p31 - 0.5, -0x1p31 - 0.5, -0x1p31 - 1, 1e30, -1e300, 0.5, -0.5, 1.5, 2.5,
        Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.MIN_VALUE, 65_519, 65_520, 0x1p-25, 0x1.8p-24};

    static void lowFirst(byte[] to, long[] from) {
        for (int i = 0, at = 0; i < from.length; i++, at += 8) {
            long v = from[i];
            to[at] = (byte) v; to[at + 1] = (byte) (v >> 8); to[at + 2] = (byte) (v >> 16); to[at + 3] = (byte) (v >> 24);
            to[at + 4] = (byte) (v >>> 32); to[at + 5] = (byte) (v >>> 40); to[at + 6] = (byte) (v >> 48); to[at + 7] = (byte) (v >> 56);
        }
    }

    static byte[] highFirst(long v) {
        return new byte[] {(byte) (v >> 56), (byte) (v >> 48), (byte) (v >> 40), (byte) (v >> 32), (byte) (v >> 24), (byte) (v >> 16),
            (byte) (v >> 8), (byte) v, (byte) (v >> 51), (byte) (v >> 43), (byte) (v >> 35), (byte) (v >> 27), (byte) (v >> 19), (byte) (v >> 11), (byte) (v >> 3)};
    }

    static byte[] backwards(int v) {
        byte[] to = new byte[9];
        to[3] = (byte) (v & 0xFF); to[2] = (byte) (v >> 8 & 0xFF); to[1] = (byte) (v >> 16 & 0x1FF); to[0] = (byte) (v >>> 24);
        to[5] = (byte) (v >> 28); to[4] = (byte) (v >> 20); to[6] = (byte) v; to[7] = (byte) (v >> 8 & 0x7F); to[8] = (byte) (v >> 16);
        return to;
    }

    static void truncate(int[] to, float[] from) { for (int i = 0; i < from.length; i++) to[i] = (int) from[i]; }
    static void truncate(int[] to, double[] from) { for (int i = 0; i < from.length; i++) to[i] += (int) from[i]; }
    static void pixels(byte[] to, float[] from) { for (int i = 0; i < from.length; i++) to[i] = (byte) (Math.min(1, Math.max(0, from[i])) * 255); }
    static void least(double[] to, double[] a, double[] b) { for (int i = 0; i < to.length; i++) to[i] = Math.min(a[i], b[i]); }
    static void most(float[] to, float[] a) { for (int i = 1; i < to.length; i++) to[i] = Math.max(a[i], a[i - 1]); }
    static void whole(double[] to, double[] a) { for (int i = 0; i < to.length; i++) to[i] = Math.floor(a[i]) + 3 * Math.ceil(a[i]) + 7 * Math.rint(a[i]); }

    static long halves(float[] floats, long[] bits) {
        long hash = 0;
        for (int i = 0; i < floats.length; i++)
            hash = hash * 31 + Float.floatToFloat16(floats[i]) + Float.hashCode(Float.float16ToFloat((short) bits[i]));
        return hash;
    }

    static long texts(long near) {
        long hash = 0;
        for (long number : new long[] {near - 1, near, -near, 1 - near})
            hash = hash * 31 + Long.toString(number).hashCode() + ("" + (int) number).hashCode();
        return hash;
    }

    public static void main(String[] args) {
        var random = new SplittableRandom(1);
        long[] hash = new long[7];
        for (int round = 1; round <= 30_000; round++) {
            int n = 1 + round % 67;
            long[] l = random.longs(n).toArray();
            double[] d = new double[n], e = new double[n], results = new double[n];
            float[] f = new float[n], g = new float[n];
            for (int i = 0; i < n; i++) {
                f[i] = (float) (d[i] = random.nextBoolean() ? ODD[random.nextInt(ODD.length)] : Math.scalb(random.nextGaussian(), random.nextInt(-4, 34)));
                e[i] = ODD[random.nextInt(4)];
            }
            // Now and then the array ends in the middle of a number.
            byte[] b = new byte[8 * n - (round > 20_000 && round % 100 == 0 ? 3 : 0)];
            try {
                lowFirst(b, l);
            } catch (ArrayIndexOutOfBoundsException cut) {
                hash[0]++;
            }
            hash[0] = hash[0] * 31 + Arrays.hashCode(b) + Arrays.hashCode(highFirst(l[0])) + Arrays.hashCode(backwards((int) l[0]));
            int[] ints = new int[n];
            truncate(ints, f);
            truncate(ints, d);
            pixels(b, f);
            hash[1] = hash[1] * 31 + Arrays.hashCode(ints) + Arrays.hashCode(b);
            least(results, d, e);
            hash[2] = hash[2] * 31 + Arrays.hashCode(results);
            most(g, f);
            hash[3] = hash[3] * 31 + Arrays.hashCode(g);
            whole(results, d);
            hash[4] = hash[4] * 31 + Arrays.hashCode(results);
            hash[5] = hash[5] * 31 + halves(f, l);
            hash[6] = hash[6] * 31 + texts(BigInteger.TEN.pow(round % 19).longValue()) + texts(1L << round);
            if (round % 10_000 == 0) say(round, hash);
        }
    }
}
