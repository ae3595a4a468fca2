// Virtual threads leave their one carrier to block and to wait, and keep it where they are pinned.
// options: -Djdk.virtualThreadScheduler.parallelism=1 -Djdk.virtualThreadScheduler.maxPoolSize=1
import static support.Check.*;

import module java.base;

public class VirtualMonitors {
    static final Object LOCK = new Object();
    static long counter;

    static Thread inState(Thread.State state, Action action) throws InterruptedException {
        Thread thread = start(Thread.ofVirtual(), action);
        await(() -> thread.getState() == state);
        return thread;
    }

    static void carrierIsFree() throws InterruptedException { start(Thread.ofVirtual(), () -> { }).join(); }

    static synchronized double add(long whole, double part, boolean yields) {
        long before = counter;
        if (yields) Thread.yield();
        counter = before + whole;
        return part * 2;
    }

    static void contended() throws Throwable {
        var parts = new DoubleAdder();
        var threads = IntStream.range(0, 12).mapToObj(i -> start(i % 4 == 0 ? Thread.ofPlatform() : Thread.ofVirtual(), () -> {
            double sum = 0;
            for (int k = 0; k < 20_000; k++) {
                double part = k / 4.0;
                sum += part + add(i, part, k % 50 == 0) + part;
            }
            parts.add(sum);
        })).toList();
        for (Thread thread : threads) thread.join();
        say("contended", counter, parts.sum());
    }

    static void nest(Object[] locks, int index, Action innermost) throws Throwable {
        synchronized (locks[index]) {
            if (index == 0) innermost.run(); else nest(locks, index - 1, innermost);
        }
    }

    static void heldWhileAway() throws Throwable {
        Object[] locks = Stream.generate(Object::new).limit(30).toArray();
        Thread owner = inState(Thread.State.WAITING, () -> nest(locks, 29, () -> {
            LockSupport.park();
            say("still held", Arrays.stream(locks).allMatch(Thread::holdsLock));
        }));
        start(Thread.ofVirtual(), () -> say("held by the next", Arrays.stream(locks).anyMatch(Thread::holdsLock))).join();
        var blocked = new ArrayList<Thread>();
        for (Object lock : locks) blocked.add(inState(Thread.State.BLOCKED, () -> { synchronized (lock) { sink = lock; } }));
        System.gc();
        LockSupport.unpark(owner);
        for (Thread thread : blocked) thread.join();
    }

    static void waiting() throws Throwable {
        Thread notified = inState(Thread.State.WAITING, () -> nest(new Object[] {LOCK, LOCK, LOCK}, 2, () -> attempt("notified", LOCK::wait)));
        carrierIsFree();
        synchronized (LOCK) {
            LOCK.notify();
            say(notified.getState());
        }
        notified.join();
        for (long millis : new long[] {0, 100_000, Long.MAX_VALUE}) {
            Thread thread = inState(millis == 0 ? Thread.State.WAITING : Thread.State.TIMED_WAITING,
                () -> { synchronized (LOCK) { say("interrupted", thrown(() -> LOCK.wait(millis)), Thread.holdsLock(LOCK), Thread.interrupted()); } });
            synchronized (LOCK) {
                thread.interrupt();
                await(() -> thread.getState() == Thread.State.BLOCKED);
                carrierIsFree();
            }
            thread.join();
        }
        start(Thread.ofVirtual(), () -> {
            long before = System.nanoTime();
            synchronized (LOCK) { LOCK.wait(20); }
            say("timed out", System.nanoTime() - before >= 20_000_000);
        }).join();
    }

    /** Its initializer pins a thread, behind one in the queue that has no carrier to run on. */
    static class Pinning {
        static { synchronized (LOCK) { say("pinned thread has the lock"); } }
    }

    static void pinnedBehindUnmounted() throws Throwable {
        Thread first, second;
        synchronized (LOCK) {
            first = inState(Thread.State.BLOCKED, () -> { synchronized (LOCK) { sink = LOCK; } });
            second = inState(Thread.State.BLOCKED, Pinning::new);
        }
        first.join();
        second.join();
    }

    public static void parkReflectively() { LockSupport.park(); }

    public static void main(String[] args) throws Throwable {
        contended();
        heldWhileAway();
        waiting();
        pinnedBehindUnmounted();
        Thread reflective = inState(Thread.State.WAITING, () -> VirtualMonitors.class.getMethod("parkReflectively").invoke(null));
        carrierIsFree();
        LockSupport.unpark(reflective);
        reflective.join();
    }
}
