import module java.base;

// sizes: 5000 50000

/** Drops that many objects with a cleaner and as many with a finalizer, and waits until all are done with. */
public final class Cleaning {
    private record Finalized(CountDownLatch left) {
        @Override
        @SuppressWarnings("removal")
        protected void finalize() {
            left.countDown();
        }
    }

    public static void main(String[] args) throws Exception {
        Cleaner cleaner = Cleaner.create();
        Harness.measure(() -> {
            CountDownLatch left = new CountDownLatch(2 * Corner.SIZE);
            for (int i = 0; i < Corner.SIZE; i++) {
                cleaner.register(new Object(), left::countDown);
                Corner.sink = new Finalized(left);
            }
            Corner.sink = null;
            do {
                System.gc();
            } while (!left.await(1, TimeUnit.SECONDS));
            return left.getCount();
        }, args);
    }
}
