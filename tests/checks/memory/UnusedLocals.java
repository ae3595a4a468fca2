// Programs count on a local variable of an interpreted method to keep its object alive after its last use.
// options: -Xint
import static support.Check.*;

import module java.base;

public class UnusedLocals {
    static WeakReference<Object> watched;

    static boolean survives() {
        System.gc();
        return watched.get() != null;
    }

    static Object watch() {
        Object object = new Object();
        watched = new WeakReference<>(object);
        return object;
    }

    static boolean asArgument(long before, Object unused) { return survives(); }

    public static void main(String[] args) {
        Object unused = watch();
        say("local", survives());
        unused = null;
        say("overwritten", survives());
        say("argument", asArgument(1, watch()));
        { Object inner = watch(); }
        { int sameSlot = 7; }
        say("slot reused", survives());
    }
}
