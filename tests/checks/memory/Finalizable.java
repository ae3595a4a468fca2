// An object is finalizable once Object's constructor has run on it, or once it was cloned (JLS 12.6.1).
import static support.Check.*;

import module java.base;

@SuppressWarnings("removal")
public class Finalizable {
    static final int ROUNDS = 30_000;
    static final Map<String, AtomicInteger> finalized = new ConcurrentSkipListMap<>();

    static class Base implements Cloneable {
        String how;

        Base(String how) { this.how = how; }

        Base copy() throws CloneNotSupportedException { return (Base) clone(); }
    }

    static class Mortal extends Base {
        Mortal(String how) { super(how); }

        Mortal(boolean failsEarly) {
            super(failsEarly ? fail() : "failed late");
            fail();
        }

        @Override protected void finalize() {
            finalized.computeIfAbsent(how == null ? "unconstructed" : how, _ -> new AtomicInteger()).incrementAndGet();
        }
    }

    static final RuntimeException FAILURE = new IllegalStateException();

    static String fail() { throw FAILURE; }

    public static void main(String[] args) throws Throwable {
        var reflected = Mortal.class.getDeclaredConstructor(String.class);
        var handle = MethodHandles.lookup().unreflectConstructor(reflected);
        // The shared constructor is compiled before it meets a finalizer.
        for (int i = 0; i < 20 * ROUNDS; i++) sink = new Base("");
        for (int i = 0; i < ROUNDS; i++) {
            new Mortal("new").copy().how = "cloned";
            reflected.newInstance("reflected");
            handle.invoke("handle");
            thrown(() -> new Mortal(fail()));
            thrown(() -> new Mortal(true));
            thrown(() -> new Mortal(false));
        }
        collectUntil(() -> finalized.values().stream().mapToInt(AtomicInteger::get).sum() >= 5 * ROUNDS);
        System.gc();
        System.runFinalization();
        say(finalized);
    }
}
