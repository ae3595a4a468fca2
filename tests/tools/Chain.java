// Checks that each call adds one link to the chain of frame pointers, however its frame came to be there.
public class Chain {
    static native int length();

    static class Initialized {
        static final int length = length();
    }

    static int checks;

    static void check(int expected) {
        int found = length();
        // Of a virtual thread, the older frames may still be in the heap.
        boolean isRight = Thread.currentThread().isVirtual() ? found > 4 && found <= expected : found == expected;
        if (!isRight) throw new AssertionError("a chain of " + found + ", not " + expected);
        checks++;
    }

    static void fail() {
        throw new IllegalStateException();
    }

    // `length` is what a native method would find if this one called it.
    static synchronized void descend(int length, int depth, int round) {
        if (depth > 0) descend(length + 1, depth - 1, round);
        else if (round % 2 == 0) Thread.yield();
        for (int i = 0; depth == 0 && round % 100 == 0 && i < 20_000; i++) checks += (int) (i % 0.5);
        try {
            if (round % 3 == 0) fail();
        } catch (IllegalStateException expected) {
            check(length + 1);
        }
        check(length + 1);
    }

    static void run() {
        int base = length();
        for (int round = 0; round < 3000; round++) descend(base + 1, round % 40, round);
    }

    public static void main(String[] arguments) throws Exception {
        System.loadLibrary("chain");
        System.out.println("through C: " + (Initialized.length - length()));
        run();
        var task = new java.util.concurrent.FutureTask<>(Chain::run, null);
        Thread.startVirtualThread(task);
        task.get();
        System.out.println("whole");
    }
}
