// Lambdas and method references: conversions, the generated class as reflection sees it, and serialization.
import static support.Check.*;

import module java.base;

public class Lambdas {
    interface Marker {}
    interface Generic<T> { T apply(T value); }
    interface Specific { String apply(String value); }
    interface Both extends Generic<String>, Specific {}
    interface Portable extends Serializable { Object get(); }
    interface Named { default String name() { return "named"; } }
    interface Widening { double apply(byte b, char c, int i, long l, float f); }
    interface Noisy { Object MARK = noise(); void run(); default void unused() {} }
    static abstract class Base implements Named { protected String inherited() { return "base"; } }
    static class Derived extends Base implements Serializable {
        private int secret = 7;
        Supplier<String> viaSuper() { return super::inherited; }
        IntSupplier viaThis() { return () -> secret; }
        @Override public String toString() { return "derived"; }
    }
    interface WithPrivate {
        private String hidden() { return "private"; }
        default Supplier<String> supplier() { return this::hidden; }
    }

    static Object noise() { say("interface initialized"); return null; }
    static double sum(long b, float c, Integer i, double l, Object f) { return b + c + i + l + (Float) f; }
    static <T> T identity(T value) { return value; }

    static void describe(Object lambda) {
        Class<?> type = lambda.getClass();
        say(type.getName().replaceAll("0x\\p{XDigit}+", "0x"), type.getModifiers(), type.isHidden(), type.isSynthetic(),
            type.getNestHost(), type.getInterfaces(), type.getProtectionDomain() == Lambdas.class.getProtectionDomain());
        Stream.of(type.getDeclaredFields(), type.getDeclaredConstructors(), type.getDeclaredMethods()).flatMap(Stream::of)
            .map(member -> member.getModifiers() + " " + member.toString().replaceAll("/0x\\p{XDigit}+", "")).sorted()
            .forEach(text -> say("  ", text));
    }

    static Object copy(Object value) throws Exception {
        var bytes = new ByteArrayOutputStream();
        try (var out = new ObjectOutputStream(bytes)) { out.writeObject(value); }
        return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }

    static void serialize(Portable lambda) throws Exception {
        Method replace = lambda.getClass().getDeclaredMethod("writeReplace");
        replace.setAccessible(true);
        say(replace.invoke(lambda), ((Portable) copy(lambda)).get());
    }

    static Runnable constant() { return () -> {}; }
    static Supplier<Object> capturing(Object value) { return () -> value; }

    @SuppressWarnings({"unchecked", "rawtypes"})
    static void conversions() {
        say(((Widening) Lambdas::sum).apply((byte) -1, 'a', 3, 1L << 40, 0.5f));
        say(((ToLongFunction<Character>) Long::valueOf).applyAsLong('x'), ((ToDoubleFunction<Short>) Math::sqrt).applyAsDouble((short) 16));
        say(((Function<String, Object>) String::length).apply("four"), ((ToDoubleFunction<String>) String::length).applyAsDouble("four"));
        say(((IntUnaryOperator) Lambdas::identity).applyAsInt(5), ((Predicate<Boolean>) Lambdas::identity).test(true));
        say(((IntFunction<int[]>) int[]::new).apply(2), ((Function<String, StringBuilder>) StringBuilder::new).apply("made"));
        ((LongConsumer) Math::abs).accept(-1);
        explain("argument cast", () -> ((Function) (Function<String, Integer>) String::length).apply(1));
        explain("null receiver", () -> ((Function<String, Integer>) String::length).apply(null));
        explain("null unboxed", () -> ((ToIntFunction<Integer>) Math::abs).applyAsInt(null));
        say("frames", frames(thrown(() -> ((Runnable) () -> { throw new Error(); }).run())));
    }

    public static void main(String[] args) throws Exception {
        conversions();
        boolean z = true; byte b = -2; char c = 'c'; short s = -3; long j = 1L << 33; float f = 1.5f; double d = -0.0; int[] array = {1};
        Portable everything = () -> List.of(z, b, c, s, j, f, d, array[0]);
        Both both = value -> value + "!";
        say(((Generic<String>) both).apply("generic"), ((Specific) both).apply("specific"));
        Derived derived = new Derived();
        say(derived.viaSuper().get(), derived.viaThis().getAsInt(), new WithPrivate() {}.supplier().get());
        say("identity", constant() == constant(), capturing(1) == capturing(1), capturing(1).getClass() == capturing(2).getClass());
        say("before");
        Noisy noisy = () -> {};
        say("after");
        for (Object lambda : List.of(constant(), capturing(1), everything, both, (Runnable & Marker & Serializable) () -> {})) describe(lambda);
        serialize(everything);
        serialize(derived::name);
        serialize(derived::toString);
        serialize(((Named) derived)::name);
        serialize(ArrayList::new);
        serialize(List::of);
        serialize("text"::length);
        attempt("not serializable", () -> copy(constant()));
    }
}
