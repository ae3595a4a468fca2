// Parked frames keep their objects, classes and code, and notice what changed while they were away.
// options: -Xmx64m -Djdk.virtualThreadScheduler.parallelism=2
import static support.Check.*;

import module java.base;

public class ParkedFrames {
    static class Shape { int sides() { return 3; } }
    static class Square extends Shape { @Override int sides() { return 4; } }
    record Link(int number, Link next) {}

    static volatile boolean parks;
    static Shape shape = new Shape();

    static void pause() { if (parks) LockSupport.park(); }

    static Thread parked(Action action) throws InterruptedException {
        Thread thread = start(Thread.ofVirtual(), action);
        await(() -> thread.getState() == Thread.State.WAITING);
        return thread;
    }

    static void finish(Thread thread) throws InterruptedException {
        LockSupport.unpark(thread);
        thread.join();
    }

    /** Compiled while Shape has no subclass, with an object that never escapes. */
    static int sides(int depth) {
        Link mine = new Link(depth, null);
        int below = depth == 0 ? 0 : sides(depth - 1);
        if (depth == 0) pause();
        return below + shape.sides() * mine.number();
    }

    static void invalidated() throws Throwable {
        Thread warm = start(Thread.ofVirtual(), () -> { for (int i = 0; i < 30_000; i++) { parks = i % 64 == 0; LockSupport.unpark(Thread.currentThread()); sides(10); } });
        warm.join();
        parks = true;
        Thread thread = parked(() -> say("invalidated", sides(100)));
        shape = (Shape) Class.forName("ParkedFrames$Square").getDeclaredConstructor().newInstance();
        System.gc();
        finish(thread);
    }

    /** Only its frames keep a copy of this class. */
    public static class Guest {
        public static int visit(int depth, Runnable atBottom) {
            if (depth == 0) atBottom.run();
            return depth == 0 ? 0 : visit(depth - 1, atBottom) + Guest.class.getName().length();
        }
    }

    static void unloading(int warmUp) throws Throwable {
        var loader = new AtomicReference<WeakReference<Object>>();
        Thread thread = parked(() -> {
            byte[] bytes = ParkedFrames.class.getResourceAsStream("ParkedFrames$Guest.class").readAllBytes();
            var lookup = MethodHandles.lookup().defineHiddenClass(bytes, true);
            loader.set(new WeakReference<>(lookup.lookupClass()));
            Method visit = lookup.lookupClass().getMethod("visit", int.class, Runnable.class);
            for (int i = 0; i < warmUp; i++) visit.invoke(null, 20, (Runnable) () -> { });
            sink = visit.invoke(null, 50, (Runnable) LockSupport::park);
        });
        for (int i = 0; i < 3; i++) System.gc();
        boolean wasKept = loader.get().get() != null;
        finish(thread);
        say("unloading", wasKept, (int) sink > 0, collectUntil(() -> loader.get().get() == null));
    }

    /** Each frame has the only reference to its list, across pauses at every depth. */
    static long descend(int depth, RandomGenerator random) {
        Link list = new Link(depth, new Link(-1, null));
        long sum = 0;
        for (int turn = 0; turn < (depth % 16 == 0 ? 2 : 1) && depth > 0; turn++) {
            if (random.nextInt(4) == 0) Thread.yield();
            list = new Link(turn, list);
            sink = new byte[2000];
            sum += descend(depth - 1, random);
        }
        if (random.nextInt(4) == 0) Thread.yield();
        for (; list != null; list = list.next()) sum += list.number();
        return sum;
    }

    static void collected() throws Throwable {
        var total = new LongAdder();
        var threads = IntStream.range(0, 200).mapToObj(i -> start(Thread.ofVirtual(), () -> total.add(descend(64, new SplittableRandom(i))))).toList();
        for (Thread thread : threads) thread.join();
        say("collected", total.sum());
    }

    static int thrower(int depth) {
        try {
            if (depth > 0) return thrower(depth - 1);
            Thread.yield();
            throw new IllegalStateException();
        } catch (IllegalStateException e) {
            if (depth == 150) return (int) Arrays.stream(e.getStackTrace()).filter(frame -> frame.getMethodName().equals("thrower")).count();
            throw e;
        } finally {
            if (depth % 70 == 0) Thread.yield();
        }
    }

    static int overflow(int depth) {
        try {
            return overflow(depth + 1);
        } catch (StackOverflowError e) {
            return depth;
        }
    }

    static void thawedOnesAreDropped() throws Throwable {
        Object held = new Object();
        var weak = new WeakReference<>(held);
        Thread.yield();
        Reference.reachabilityFence(held);
        held = null;
        for (int i = 0; i < 10 && weak.get() != null; i++) System.gc();
        say("dropped", weak.get() == null);
    }

    public static void main(String[] args) throws Throwable {
        invalidated();
        unloading(0);
        unloading(5000);
        collected();
        start(Thread.ofVirtual(), () -> {
            say("thrown", thrower(200), IntStream.range(0, 500).map(_ -> thrower(160)).sum());
            say("overflow", overflow(0) > 1000);
            thawedOnesAreDropped();
        }).join();
    }
}
