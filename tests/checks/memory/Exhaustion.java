// options: -Xmx24m -XX:MaxMetaspaceSize=24m -Xlog:disable
// native: exhaustion.c
// Running out of something at an awkward moment: in class loading, a lock, a native call or a deoptimization.
import static support.Check.*;

import module java.base;
import support.Asm;
import support.Loader;

public class Exhaustion {
    static final Object LOCK = new Object();
    static final byte[] FILE = new Asm("Fresh").run("iconst_1 ireturn").bytes();

    static native Object allocate(int size);
    static native Class<?> define(ClassLoader loader, byte[] file);
    static native void refuseNewThreads();
    static native int callBack(int depth);
    static native boolean globalReferencesComeBack(Object object);

    /** What the action throws with a full heap, and then with room. */
    static void withFullHeap(String label, Action action) {
        Throwable warm = thrown(action);
        fillHeap();
        Throwable error = thrown(action);
        hog = null;
        say(label, warm, error instanceof OutOfMemoryError, thrown(action));
    }

    record Pair(long[] first, int second) {}

    static int mayEscape(int value) {
        Pair pair = new Pair(new long[8], value);
        synchronized (pair) {
            if (value < 0) sink = pair;
            return pair.second;
        }
    }

    static int recurse(int depth) { return callBack(depth + 1); }

    /** Runs the action at every depth on the way back from the end of the stack, until it fits. */
    static void atTheEdge(Action action) throws Throwable {
        try {
            atTheEdge(action);
        } catch (StackOverflowError e) {
            action.run();
        }
    }

    public static void main(String[] args) throws Throwable {
        System.loadLibrary("exhaustion");
        List<Object> kept = new ArrayList<>();
        // This early, the VM has yet to start its own threads for compiling and collecting.
        start(() -> {
            refuseNewThreads();
            long sum = 0;
            for (int i = 0; i < 100_000; i++) sum += Integer.toString(i).hashCode();
            churn(50);
            System.gc();
            synchronized (LOCK) { say("no threads", sum, outcome(() -> start(() -> {}))); }
        }).join();
        withFullHeap("loading", () -> {
            Object[] classes = new Object[1];
            for (int i = 0; i < 2000; i++) classes = new Object[] {classes, new Loader().define("Fresh", FILE)};
        });
        withFullHeap("lock", () -> { synchronized (LOCK) { LOCK.wait(1); sink = new byte[1 << 21]; } });
        withFullHeap("native", () -> allocate(1 << 21));

        // Not in a loop of this method: a compiled frame that cannot be rebuilt runs no handlers.
        IntStream.range(0, 1_000_000).forEach(Exhaustion::mayEscape);
        fillHeap();
        int failures = 0;
        for (int i = 0; i < 5; i++) {
            try {
                require(mayEscape(-7) == -7, null);
            } catch (OutOfMemoryError e) {
                failures++;
            }
        }
        hog = null;
        say("deoptimization", failures <= 5, mayEscape(-7), Thread.holdsLock(sink));

        see("stack in native calls", () -> recurse(0));
        attempt("stack in loading", () -> atTheEdge(() -> new Loader().define("Fresh", FILE)));
        attempt("stack in a lock", () -> atTheEdge(() -> { synchronized (LOCK) { LOCK.notifyAll(); } }));
        attempt("stack in a deoptimization", () -> atTheEdge(() -> mayEscape(-1)));

        byte[] big = new Asm("Big").run("nop ".repeat(50_000) + "iconst_1 ireturn").bytes();
        attempt("metaspace in a lock", () -> { synchronized (LOCK) { while (true) kept.add(new Loader().define("Big", big)); } });
        kept.clear();
        attempt("metaspace in a native call", () -> { while (true) kept.add(define(new Loader(), big)); });
        kept.clear();
        start(() -> { synchronized (LOCK) { say("the lock is free", new Loader().add("Fresh", FILE).run("Fresh")); } }).join();

        attempt("native memory", () -> Arena.ofConfined().allocate(1L << 60));
        Thread huge = new Thread(null, () -> {}, "huge", 1L << 50);
        say("thread", outcome(() -> { huge.start(); return "started"; }), huge.isAlive());
        say("global references", globalReferencesComeBack(LOCK), new Loader().add("Fresh", FILE).run("Fresh"));
    }
}
