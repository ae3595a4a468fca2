// native: unloadable.c
// A native library goes with the loader that loaded it, and then another may load it.
import static support.Check.*;

import support.Loader;

public class LibraryUnloading {
    public static class User {
        static { System.loadLibrary("unloadable"); }
        public static native int run();
    }

    static Object use() { return outcome(() -> new Loader().copy(User.class).run(User.class.getName())); }

    public static void main(String[] args) throws Exception {
        say(use());
        say("starts afresh", collectUntil(() -> use().equals(1)));
    }
}
