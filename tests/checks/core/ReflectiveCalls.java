// Method.invoke and Constructor.newInstance behave alike at their first call and after thousands.
import static support.Check.*;

import module java.base;

public class ReflectiveCalls {
    interface Greeter { default String greet() { return "default"; } private String secret() { return "private"; } }
    static class Base implements Greeter { public String name() { return "base"; } private String own() { return "base's"; } }
    static class Derived extends Base { public String name() { return "derived"; } private String own() { return "derived's"; } }
    static class Broken { static { if (true) throw new IllegalStateException(); } static void call() {} }
    enum Colour { RED }
    record Pair(long first, String second) { Pair { if (first < 0) throw new ArithmeticException("negative"); } }

    static String all(boolean z, byte b, char c, short s, int i, long l, float f, double d, Object o) {
        return "" + z + b + c + s + i + l + f + d + o;
    }
    static double real(double value) { return value; }
    static float single(float value) { return value; }
    static short small(short value) { return value; }
    static char letter(char value) { return value; }
    static boolean truth() { return true; }
    static void fail() { throw new ClassCastException("from the callee"); }

    static Method method(Class<?> type, String name) {
        Method found = Stream.of(type.getDeclaredMethods()).filter(m -> m.getName().equals(name)).findAny().orElseThrow();
        found.setAccessible(true);
        return found;
    }

    static void show(String label, Value call) {
        try {
            say(label, call.get());
        } catch (Throwable e) {
            say(label, e.getClass(), e instanceof NullPointerException || e.getCause() instanceof NullPointerException ? "" : e.getMessage(),
                e.getCause() == null ? null : e.getCause().getClass());
        }
    }

    static List<String> callers(Action action) {
        return Stream.of(thrown(action).getCause().getStackTrace()).limit(4).map(StackTraceElement::toString).toList();
    }

    public static void main(String[] args) throws Exception {
        Method fail = method(ReflectiveCalls.class, "fail"), name = method(Base.class, "name"), truth = method(ReflectiveCalls.class, "truth");
        Constructor<Pair> pair = Pair.class.getDeclaredConstructor(long.class, String.class);
        for (int round = 0; round < 2; round++) {
            say(callers(() -> fail.invoke(null)), callers(() -> pair.newInstance(-1, "")));
            show("virtual", () -> name.invoke(new Derived()));
            show("private", () -> method(Base.class, "own").invoke(new Derived()));
            show("default", () -> method(Greeter.class, "greet").invoke(new Derived()));
            show("private in an interface", () -> method(Greeter.class, "secret").invoke(new Derived()));
            show("all kinds", () -> method(ReflectiveCalls.class, "all").invoke("ignored", true, (byte) -1, 'c', (byte) -2, 'a', -3, 1L << 40, 0.1f, null));
            show("boxes are shared", () -> truth.invoke(null) == Boolean.TRUE);
            show("constructed", () -> pair.newInstance('a', "b"));
            show("callee throws", () -> fail.invoke(null));
            for (int i = 0; i < 30_000; i++) {
                require(name.invoke(new Base()).equals("base") && pair.newInstance(i, "").first() == i && (Boolean) truth.invoke(null), "results");
                if (i > 28_000) thrown(() -> fail.invoke(null));
            }
        }
        Object[] values = {true, (byte) -1, 'a', (short) -2, -3, Long.MAX_VALUE, 0.5f, 0.25, "text", null};
        for (String each : List.of("real", "single", "small", "letter"))
            for (Object value : values) show(each + " " + value, () -> method(ReflectiveCalls.class, each).invoke(null, value));
        show("no receiver", () -> method(Derived.class, "name").invoke(null));
        show("wrong receiver", () -> method(Derived.class, "own").invoke(new Base()));
        show("too many", () -> method(Greeter.class, "greet").invoke(new Base(), 1));
        show("too few", () -> Derived.class.getDeclaredConstructor().newInstance(1));
        show("wrong type", () -> StringBuilder.class.getConstructor(String.class).newInstance(1));
        show("failing initializer", () -> method(Broken.class, "call").invoke(null));
        show("enum", () -> { var c = Colour.class.getDeclaredConstructors()[0]; c.setAccessible(true); return c.newInstance("BLUE", 1); });
        show("abstract", () -> InputStream.class.getConstructor().newInstance());
        show("caller sensitive", () -> ((MethodHandles.Lookup) MethodHandles.class.getMethod("lookup").invoke(null)).lookupClass());
        show("polymorphic", () -> MethodHandle.class.getMethod("invoke", Object[].class).invoke(MethodHandles.zero(int.class), (Object) null));
    }
}
