// Arrays.sort of ints, longs, floats and doubles, run hot on many lengths, ranges and orders.
// options: -Xbatch
import static support.Check.*;

import module java.base;

public class Sorts {
    static final SplittableRandom random = new SplittableRandom(5);
    static final double[] SPECIAL = {0.0, -0.0, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.MIN_VALUE, -Float.MIN_VALUE};
    static final long[] EXTREME = {Long.MIN_VALUE, Long.MAX_VALUE, Integer.MIN_VALUE, Integer.MAX_VALUE, 0, -1};

    static long element(int order, int i, int length) {
        return switch (order) {
            case 0 -> random.nextLong();
            case 1 -> random.nextInt(4);
            case 2 -> EXTREME[random.nextInt(EXTREME.length)];
            case 3 -> random.nextInt(10) == 0 ? random.nextInt(length) : length - i;
            case 4 -> Math.min(i, length - i) + random.nextInt(3);
            case 5 -> random.nextInt(20) == 0 ? random.nextInt() : 7;
            case 6 -> (long) random.nextInt(5) << 32 | random.nextInt(5) << 30;
            default -> i * 37 % 101 - 50;
        };
    }

    static long sortAll(int length, int order, boolean inParallel) {
        int[] ints = new int[length];
        long[] longs = new long[length];
        float[] floats = new float[length];
        double[] doubles = new double[length];
        for (int i = 0; i < length; i++) {
            ints[i] = (int) (longs[i] = element(order, i, length));
            floats[i] = (float) (doubles[i] = random.nextInt(order == 2 ? 2 : 50) == 0 ? SPECIAL[random.nextInt(SPECIAL.length)] : longs[i] / 3.0);
        }
        int from = random.nextInt(Math.min(length, 9) + 1), to = length - random.nextInt(Math.min(length - from, 9) + 1);
        if (inParallel) {
            Arrays.parallelSort(ints, from, to); Arrays.parallelSort(longs, from, to); Arrays.parallelSort(floats, from, to); Arrays.parallelSort(doubles, from, to);
        } else {
            Arrays.sort(ints, from, to); Arrays.sort(longs, from, to); Arrays.sort(floats, from, to); Arrays.sort(doubles, from, to);
        }
        return Objects.hash(Arrays.hashCode(ints), Arrays.hashCode(longs), Arrays.hashCode(floats), Arrays.hashCode(doubles));
    }

    public static void main(String[] args) throws Exception {
        for (int order = 0; order < 8; order++) {
            long hash = 0;
            for (int length = 0; length < 330; length++) hash = hash * 31 + sortAll(length, order, false);
            for (int length : new int[] {1000, 4100, 9001, 30_000}) hash = hash * 31 + sortAll(length, order, length > 9000 && order % 2 == 0);
            say(order, hash);
        }
    }
}
