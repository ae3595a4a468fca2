import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.stream.Stream;

/** Fifty pairs of virtual threads pass values through queues of one place, parking each time. */
public final class VirtualHandOff implements Harness.Case {
    @Override
    public long iterate() throws InterruptedException {
        List<BlockingQueue<Integer>> queues = Stream.<BlockingQueue<Integer>>generate(() -> new ArrayBlockingQueue<>(1)).limit(50).toList();
        return Crowd.run(100, 10, index -> {
            BlockingQueue<Integer> queue = queues.get(index / 2);
            long sum = 0;
            for (int i = 0; i < 2000; i++) {
                if (index % 2 == 0) {
                    queue.put(i);
                } else {
                    sum += queue.take();
                }
            }
            return sum;
        });
    }

    public static void main(String[] args) throws Exception {
        Harness.measure(new VirtualHandOff(), args);
    }
}
