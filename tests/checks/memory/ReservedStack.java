// The library's locks finish what they began, wherever the stack overflows.
import static support.Check.*;

import module java.base;

public class ReservedStack {
    static ReentrantLock[] locks;
    static int next;

    /** On the way back from an overflow, locks another lock at each depth, so one strikes at every point of lock(). */
    static void descend() {
        try {
            descend();
        } catch (StackOverflowError e) {
            // The deepest frame.
        }
        if (next < locks.length) locks[next++].lock();
    }

    public static void main(String[] args) throws Exception {
        new ReentrantLock().lock();
        start(Thread.ofPlatform().stackSize(256 << 10), () -> {
            for (int round = 0; round < 5; round++) {
                locks = Stream.generate(ReentrantLock::new).limit(200).toArray(ReentrantLock[]::new);
                next = 0;
                descend();
                say("half-locked", Arrays.stream(locks).filter(lock -> lock.isLocked() != lock.isHeldByCurrentThread()).count());
            }
        }).join();
    }
}
