// How method handles resolve and dispatch to members of every sort, with the library's assertions on.
// options: -esa
import static java.lang.invoke.MethodType.methodType;
import static support.Check.*;

import module java.base;
import java.lang.invoke.MethodHandles.Lookup;

public class MemberNames {
    interface Named {
        String name();
        default String greeting() { return "default"; }
        static String utility() { return "static"; }
        private String secret() { return "private"; }
    }
    static abstract class Base implements Named {
        static int counter = 3;
        final long fixed = 4;
        protected String inherited() { return "base"; }
        final String sealed() { return "final"; }
    }
    static class Plain extends Base { public String name() { return "plain"; } }
    static class Overriding extends Plain {
        public String greeting() { return "overridden"; }
        protected String inherited() { return "derived"; }
        static Lookup lookup() { return MethodHandles.lookup(); }
    }

    static final Lookup LOOKUP = MethodHandles.lookup();
    static final MethodType TEXT = methodType(String.class);

    static void call(MethodHandle handle) {
        say(LOOKUP.revealDirect(handle), outcome(() -> handle.invoke(new Plain())), outcome(() -> handle.invoke(new Overriding())),
            outcome(() -> handle.invoke(null)));
    }

    public static void main(String[] args) throws Throwable {
        for (Class<?> owner : List.of(Named.class, Base.class, Plain.class))
            for (String name : List.of("name", "greeting")) {
                call(LOOKUP.findVirtual(owner, name, TEXT));
                call(LOOKUP.unreflect(owner.getMethod(name)));
            }
        call(LOOKUP.findVirtual(Named.class, "secret", TEXT));
        call(LOOKUP.findVirtual(Plain.class, "inherited", TEXT));
        call(LOOKUP.findVirtual(Plain.class, "sealed", TEXT));
        call(LOOKUP.findVirtual(Named.class, "getClass", methodType(Class.class)));
        say(LOOKUP.findVirtual(Named.class, "toString", TEXT).invoke(new Plain() { public String toString() { return "mine"; } }));
        say(LOOKUP.findStatic(Named.class, "utility", TEXT).invoke());
        for (String name : List.of("inherited", "greeting"))
            say(Overriding.lookup().findSpecial(Base.class, name, TEXT, Overriding.class).invoke(new Overriding()));
        say(LOOKUP.findVirtual(int[].class, "clone", methodType(Object.class)).invoke(new int[] {1}));
        say(LOOKUP.revealDirect(LOOKUP.findStaticGetter(Plain.class, "counter", int.class)), LOOKUP.findGetter(Plain.class, "fixed", long.class).invoke(new Plain()));
        explain("missing", () -> LOOKUP.findVirtual(Plain.class, "missing", TEXT));
        explain("not static", () -> LOOKUP.findStatic(Plain.class, "name", TEXT));
        explain("no field", () -> LOOKUP.findGetter(Plain.class, "fixed", int.class));
        attempt("static field", () -> LOOKUP.findGetter(Plain.class, "counter", int.class));
        explain("no constructor", () -> LOOKUP.findConstructor(Plain.class, methodType(void.class, int.class)));
        attempt("final", () -> LOOKUP.findSetter(Plain.class, "fixed", long.class));
        attempt("private", () -> LOOKUP.findVirtual(String.class, "isLatin1", methodType(boolean.class)));
        attempt("linker", () -> LOOKUP.findVirtual(MethodHandle.class, "invokeBasic", TEXT));
        MethodHandle constant = MethodHandles.constant(String.class, "constant");
        say(LOOKUP.findVirtual(MethodHandle.class, "invokeExact", TEXT).invoke(constant));
        for (String name : List.of("invoke", "invokeExact"))
            say(thrown(() -> MethodHandle.class.getMethod(name, Object[].class).invoke(constant, (Object) new Object[0])).getCause());
        VarHandle counter = LOOKUP.findStaticVarHandle(Base.class, "counter", int.class);
        say(thrown(() -> VarHandle.class.getMethod("get", Object[].class).invoke(counter, (Object) new Object[0])).getCause());
        attempt("null handle", () -> { String unused = (String) ((MethodHandle) null).invokeExact(); });
    }
}
