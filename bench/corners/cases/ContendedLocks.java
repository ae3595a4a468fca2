import module java.base;

// sizes: 2 20

/** That many threads start together, and each takes one monitor 200,000 times. */
public final class ContendedLocks {
    public static void main(String[] args) throws Exception {
        Harness.measure(() -> {
            int[] count = new int[1];
            CyclicBarrier start = new CyclicBarrier(Corner.SIZE);
            Corner.inParallel(Corner.SIZE, index -> {
                start.await();
                for (int i = 0; i < 200_000; i++) {
                    synchronized (count) {
                        count[0]++;
                    }
                }
            });
            return count[0];
        }, args);
    }
}
