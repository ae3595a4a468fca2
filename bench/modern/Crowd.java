import java.util.concurrent.atomic.LongAdder;

/** Runs a task on a number of virtual threads, some calls deep, and adds up what it returns. */
final class Crowd {
    interface Task {
        long run(int index) throws InterruptedException;
    }

    private Crowd() {}

    private static long descend(int depth, Task task, int index) throws InterruptedException {
        return depth == 0 ? task.run(index) : descend(depth - 1, task, index) + 1;
    }

    static long run(int count, int depth, Task task) throws InterruptedException {
        LongAdder sum = new LongAdder();
        Thread[] threads = new Thread[count];
        for (int i = 0; i < count; i++) {
            int index = i;
            threads[i] = Thread.startVirtualThread(() -> {
                try {
                    sum.add(descend(depth, task, index));
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
            });
        }
        for (Thread thread : threads) {
            thread.join();
        }
        return sum.sum();
    }
}
