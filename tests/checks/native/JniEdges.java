// JNI's local references under churn, member lookup, reflection and error messages.
// options: -Xmx64m
// native: jniedges.c
import static support.Check.*;

public class JniEdges {
    interface Constants { int INHERITED = Integer.parseInt("5"); default String name() { return "default"; } }
    static class Base implements Constants { int shadowed = 1; private String secret() { return "base"; } }
    static class Derived extends Base { static int shadowed = 2; String secret() { return "derived"; } }

    static native int churn(int rounds);
    static native int nested(int depth);
    static native int[] fields(Object object);
    static native String call(Class<?> type, String name, Object receiver);
    static native Object reflect(Object member, boolean isMethod);
    static native int unconstructedString();
    static native int callEarly(Class<?> type);

    // The initializer hands a method's identifier to another thread, and waits for its call.
    static class Early {
        static int answer() { return 42; }
        static {
            callEarly(Early.class);
            say("during initialization", onOtherThread());
        }
    }

    static int onOtherThread() { return java.util.concurrent.CompletableFuture.supplyAsync(() -> callEarly(Early.class)).join(); }

    static native void fail(int how);

    public static void main(String[] args) throws Exception {
        System.loadLibrary("jniedges");
        say("churn", churn(3000), nested(50));
        say(fields(new Derived()));
        say(call(Derived.class, "name", new Derived()), call(Constants.class, "name", new Derived()), call(Base.class, "secret", new Derived()));
        say(reflect(String.class.getMethod("length"), true), reflect(Object.class.getConstructor(), true), reflect(Base.class.getDeclaredField("shadowed"), false));
        new Early();
        say("unconstructed string", unconstructedString());
        for (int how = 0; how < 11; how++) {
            int chosen = how;
            explain("failure", () -> fail(chosen));
        }
    }
}
