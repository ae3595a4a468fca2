import module java.base;

// sizes: 20 200

/** Starts that many platform threads, which wait for each other, and joins them. */
public final class ThreadStart {
    public static void main(String[] args) throws Exception {
        Harness.measure(() -> {
            long sum = 0;
            CountDownLatch started = new CountDownLatch(Corner.SIZE);
            Corner.inParallel(Corner.SIZE, index -> {
                started.countDown();
                started.await();
            });
            return sum;
        }, args);
    }
}
