// Locks that change their form while in use: inflated by contenders, hashed, moved and deflated.
// options: -Xmx64m
import static support.Check.*;

import module java.base;

public class LockInflation {
    static final class Cell {
        int count;
        final int[] hashes = new int[4];
        synchronized void add(boolean linger) {
            int before = count;
            if (linger) Thread.yield();
            count = before + 1;
        }
    }

    /** Every cell starts thin, and all threads reach it together, to lock it and to ask for its first hash. */
    static void freshObjects() throws InterruptedException {
        Cell[] cells = Stream.generate(Cell::new).limit(20_000).toArray(Cell[]::new);
        var together = new CyclicBarrier(4);
        inParallel(4, id -> {
            for (int i = 0; i < cells.length; i++) {
                if (i % 100 == 0) together.await();
                if (id == 0 && i % 5000 == 0) System.gc();
                for (int j = 0; j < 10; j++) {
                    cells[i].add(j == id && i % 8 == 0);
                    if (j == 5) cells[i].hashes[id] = cells[i].hashCode();
                }
            }
        });
        say("no update is lost", Arrays.stream(cells).allMatch(c -> c.count == 40));
        say("hashes are stable", Arrays.stream(cells).allMatch(c -> IntStream.of(c.hashes).allMatch(h -> h == c.hashCode())));
    }

    static void holding(Object[] locks, int[] order, int next, Action action) throws Throwable {
        if (next == order.length) {
            action.run();
            return;
        }
        boolean wasHeld = Thread.holdsLock(locks[order[next]]);
        synchronized (locks[order[next]]) {
            holding(locks, order, next + 1, action);
            require(Thread.holdsLock(locks[order[next]]), "still held");
        }
        require(Thread.holdsLock(locks[order[next]]) == wasHeld, "held as before");
    }

    /** More entries than any lock stack has room for, re-entered out of order, with a contender for one. */
    static void deepNests() throws Throwable {
        var random = new Random(7);
        for (int round = 0; round < 200; round++) {
            Object[] locks = Stream.generate(Object::new).limit(1 + random.nextInt(round % 2 == 0 ? 30 : 200)).toArray();
            int[] order = random.ints(1 + random.nextInt(round % 4 < 2 ? 40 : 300), 0, locks.length).toArray();
            Object wanted = locks[order[random.nextInt(order.length)]];
            Thread[] contender = new Thread[1];
            holding(locks, order, 0, () -> {
                contender[0] = start(() -> { synchronized (wanted) { sink = wanted; } });
                while (contender[0].getState() != Thread.State.BLOCKED) Thread.yield();
            });
            contender[0].join();
        }
        say("deep nests unwind");
    }

    /** An interrupted wait or one that times out races with notify, and no wake-up may be lost to it. */
    static void leavingWaiters() throws InterruptedException {
        Object lock = new Object();
        int[] tokens = {0};
        var takers = IntStream.range(0, 4).mapToObj(id -> start(() -> {
            for (int taken = 0; taken < 2000; taken++) synchronized (lock) {
                while (tokens[0] == 0) thrown(() -> lock.wait(id % 2));
                tokens[0]--;
            }
        })).toList();
        for (int i = 0; i < 8000; i++) {
            if (i % 7 == 0) takers.get(i % 4).interrupt();
            if (i % 1000 == 0) System.gc();
            synchronized (lock) { tokens[0]++; lock.notify(); }
            Thread.yield();
        }
        for (Thread taker : takers) taker.join();
        say("tokens left", tokens[0]);
    }

    static void monitorsDoNotRetain() throws InterruptedException {
        Object lock = new Object();
        synchronized (lock) { lock.wait(1); }
        var weak = new WeakReference<>(lock);
        lock = null;
        say("an inflated object dies", collectUntil(() -> weak.refersTo(null)));
    }

    public static void main(String[] args) throws Throwable {
        freshObjects();
        deepNests();
        leavingWaiters();
        monitorsDoNotRetain();
    }
}
