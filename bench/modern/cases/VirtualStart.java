import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.LongAdder;

/** Starts 100,000 virtual threads that end at once. */
public final class VirtualStart implements Harness.Case {
    @Override
    public long iterate() throws InterruptedException {
        LongAdder sum = new LongAdder();
        CountDownLatch ended = new CountDownLatch(100_000);
        for (int i = 0; i < 100_000; i++) {
            int number = i;
            Thread.startVirtualThread(() -> {
                sum.add(number);
                ended.countDown();
            });
        }
        ended.await();
        return sum.sum();
    }

    public static void main(String[] args) throws Exception {
        Harness.measure(new VirtualStart(), args);
    }
}
