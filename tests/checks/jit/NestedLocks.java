// options: -Xbatch
// Compiled code leaves out locks that it holds already. However it is left, each is held exactly as long as written.
import static support.Check.*;

import module java.base;

public class NestedLocks {
    enum Surprise { NONE, BRANCH, THROW, NULL, WAIT, COLLECT, SUBCLASS }

    static class Base { int value() { return 1; } }
    static class Late extends Base { @Override int value() { return 2; } }

    interface Step { int take(Surprise surprise) throws Exception; }

    final Object other = new Object();
    Base base = new Base();
    int[] cells = {0};

    void held(Object lock) { require(Thread.holdsLock(lock), "unlocked too soon"); }

    int surprise(Surprise surprise) throws Exception {
        if (surprise == Surprise.NONE) return base.value();
        switch (surprise) {
            case THROW -> throw new IllegalStateException();
            case WAIT -> wait(1);
            case COLLECT -> System.gc();
            case SUBCLASS -> base = (Base) Class.forName("NestedLocks$Late").getDeclaredConstructor().newInstance();
            default -> {}
        }
        return base.value();
    }

    synchronized int recursive(int depth, Surprise surprise) throws Exception {
        try {
            return depth == 0 ? surprise(surprise) + cells[0] : recursive(depth - 1, surprise) + 1;
        } finally {
            held(this);
        }
    }

    synchronized int inner(Surprise surprise) throws Exception { return surprise(surprise) + cells[0]; }

    synchronized int plain(Surprise surprise) throws Exception { return inner(surprise) + inner(surprise); }

    int blocks(Surprise surprise) throws Exception {
        int sum = 0;
        int[] local = {3};
        synchronized (this) {
            synchronized (other) {
                synchronized (local) {
                    for (int i = 0; i < local[0]; i++) {
                        try {
                            synchronized (this) { sum += inner(surprise); }
                        } catch (IllegalStateException e) {
                            sum += 100;
                        }
                        held(this);
                    }
                }
            }
            held(this);
        }
        return sum;
    }

    /** Past the end of the thread's stack of thin locks. */
    int below(int depth, Step step, Surprise surprise) throws Exception {
        synchronized (this) { return depth == 0 ? step.take(surprise) : below(depth - 1, step, surprise); }
    }

    public static void main(String[] args) throws Exception {
        var subject = new NestedLocks();
        List<Step> steps = List.of(surprise -> subject.recursive(5, surprise), subject::plain, subject::blocks);
        for (Surprise surprise : Surprise.values()) {
            for (Step step : steps) {
                long sum = 0;
                for (int i = 0; i < 12_000; i++) sum += step.take(Surprise.NONE);
                if (surprise == Surprise.NULL) subject.cells = null;
                List<Object> outcomes = new ArrayList<>();
                for (int depth = 120; depth < 128; depth++) {
                    int outer = depth;
                    outcomes.add(outcome(() -> outer % 4 == 0 ? step.take(surprise) : subject.below(outer, step, surprise)));
                    require(!Thread.holdsLock(subject) && !Thread.holdsLock(subject.other), "still locked");
                    if (surprise == Surprise.COLLECT) break;
                }
                subject.cells = new int[1];
                say(surprise, sum, outcomes);
            }
        }
        start(() -> { synchronized (subject) { say("free"); } }).join();
    }
}
