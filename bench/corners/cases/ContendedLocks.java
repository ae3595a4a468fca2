// sizes: 2 20

/** That many threads each take one monitor 20,000 times. */
public final class ContendedLocks {
    public static void main(String[] args) throws Exception {
        Harness.measure(() -> {
            long sum = 0;
            int[] count = new int[1];
            Corner.inParallel(Corner.SIZE, index -> {
                for (int i = 0; i < 20_000; i++) {
                    synchronized (count) {
                        count[0]++;
                    }
                }
            });
            sum += count[0];
            return sum;
        }, args);
    }
}
