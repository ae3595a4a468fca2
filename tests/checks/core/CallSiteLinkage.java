// Call sites and dynamic constants that javac would not write: failures that repeat, races, and unusual
// or wrong uses of the standard bootstrap methods.
import static java.lang.constant.ConstantDescs.*;
import static java.lang.constant.DirectMethodHandleDesc.Kind.*;
import static support.Check.*;

import module java.base;
import java.lang.invoke.MethodHandles.Lookup;
import support.Loader;

public class CallSiteLinkage {
    static final ClassDesc SELF = ClassDesc.of("CallSiteLinkage"), SUPPLIER = ClassDesc.of("java.util.function.Supplier");
    static final DirectMethodHandleDesc
        LAMBDA = ofCallsiteBootstrap(ClassDesc.of("java.lang.invoke.LambdaMetafactory"), "metafactory", CD_CallSite, CD_MethodType, CD_MethodHandle, CD_MethodType),
        CONCAT = ofCallsiteBootstrap(ClassDesc.of("java.lang.invoke.StringConcatFactory"), "makeConcatWithConstants", CD_CallSite, CD_String, CD_Object.arrayType()),
        SWITCH = ofCallsiteBootstrap(ClassDesc.of("java.lang.runtime.SwitchBootstraps"), "typeSwitch", CD_CallSite, CD_Object.arrayType()),
        SITE = ofCallsiteBootstrap(SELF, "site", CD_CallSite),
        CONSTANT = ofConstantBootstrap(SELF, "constant", CD_Object, CD_Object.arrayType());
    static final AtomicInteger calls = new AtomicInteger();
    static final CyclicBarrier inside = new CyclicBarrier(4);

    public static Object constant(Lookup lookup, String name, Class<?> type, Object... arguments) throws Exception {
        int call = calls.incrementAndGet();
        if (name.startsWith("race")) inside.await();
        if (name.equals("fails") || name.equals("raceToFail") && call % 2 == 0) throw new IllegalStateException("call " + call);
        if (name.equals("initializerFails")) throw new ExceptionInInitializerError(new IllegalStateException());
        if (name.equals("overflowsOnce") && call == 1) throw new StackOverflowError();
        return name.equals("nothing") ? null : arguments.length > 0 ? List.of(arguments) : call;
    }

    public static CallSite site(Lookup lookup, String name, MethodType type) throws Exception {
        return new ConstantCallSite(MethodHandles.constant(Object.class, constant(lookup, name, null)));
    }

    static Method compile(Consumer<CodeBuilder> code) throws Exception {
        byte[] file = ClassFile.of().build(ClassDesc.of("Site"), type -> type.withFlags(ClassFile.ACC_PUBLIC).withMethodBody("run",
            MethodTypeDesc.of(CD_Object), ClassFile.ACC_PUBLIC | ClassFile.ACC_STATIC, code.andThen(CodeBuilder::areturn)));
        calls.set(0);
        return new Loader().define("Site", file).getMethod("run");
    }

    static String result(Method run) throws Exception {
        try {
            Object value = run.invoke(null);
            return String.valueOf(value instanceof Supplier<?> supplier ? outcome(supplier::get) : value);
        } catch (InvocationTargetException e) {
            Throwable cause = e.getCause().getCause();
            return e.getCause().getClass() + (cause == null ? "" : " from " + cause);
        }
    }

    /** Whether a repeated error keeps its cause is not specified. */
    static String withoutCause(String result) { return result.split(" from ")[0]; }

    static void twice(String label, Consumer<CodeBuilder> code) throws Exception {
        Method run = compile(code);
        say(label, result(run), withoutCause(result(run)), calls.get());
    }

    static void race(Consumer<CodeBuilder> code) throws Exception {
        for (int round = 0; round < 50; round++) {
            Method run = compile(code);
            Set<String> results = ConcurrentHashMap.newKeySet();
            inParallel(4, i -> results.add(withoutCause(result(run))));
            results.add(withoutCause(result(run)));
            require(results.size() == 1, "one outcome, not " + results);
        }
    }

    static MethodTypeDesc type(String descriptor) { return MethodTypeDesc.ofDescriptor(descriptor); }

    static Consumer<CodeBuilder> call(DirectMethodHandleDesc bootstrap, String name, MethodTypeDesc type, ConstantDesc... arguments) {
        return code -> code.invokedynamic(DynamicCallSiteDesc.of(bootstrap, name, type, arguments));
    }

    static Consumer<CodeBuilder> load(String name, ConstantDesc... arguments) {
        return code -> code.ldc(DynamicConstantDesc.ofNamed(CONSTANT, name, CD_Object, arguments));
    }

    static Consumer<CodeBuilder> supplier(ClassDesc result, DirectMethodHandleDesc.Kind kind, ClassDesc owner, String name, String descriptor) {
        return call(LAMBDA, "get", MethodTypeDesc.of(result), MethodTypeDesc.of(CD_Object), MethodHandleDesc.of(kind, owner, name, descriptor), MethodTypeDesc.of(CD_Object));
    }

    static Consumer<CodeBuilder> pushing(ConstantDesc... values) { return code -> Stream.of(values).forEach(code::loadConstant); }

    static Consumer<CodeBuilder> switching(ConstantDesc value, int start, ConstantDesc... labels) {
        return pushing(value, start).andThen(call(SWITCH, "typeSwitch", type("(Ljava/lang/Object;I)I"), labels))
            .andThen(code -> code.invokestatic(CD_Integer, "valueOf", MethodTypeDesc.of(CD_Integer, CD_int)));
    }

    public static void main(String[] args) throws Exception {
        for (String name : List.of("works", "fails", "overflowsOnce", "nothing")) {
            twice("site " + name, call(SITE, name, MethodTypeDesc.of(CD_Object)));
            twice("constant " + name, load(name));
        }
        // For a constant, HotSpot repeats this one as an IllegalStateException, against JVMS 5.4.3.
        twice("site initializerFails", call(SITE, "initializerFails", MethodTypeDesc.of(CD_Object)));
        twice("one constant, two sites", call(SITE, "works", MethodTypeDesc.of(CD_Object)).andThen(call(SITE, "works", MethodTypeDesc.of(CD_Object))));
        twice("arguments", load("works", 1, 2L, 3f, 4d, "five", CD_int.arrayType(), type("(J)V"), DynamicConstantDesc.ofNamed(CONSTANT, "inner", CD_long)));
        twice("missing type", load("works", type("(LMissing;)V")));
        twice("inaccessible type", load("works", type("(Ljava/lang/Shutdown;)V")));
        twice("missing method and type", load("works", MethodHandleDesc.of(STATIC, SELF, "missing", "(LMissing;)V")));
        twice("missing field and type", load("works", MethodHandleDesc.of(GETTER, SELF, "missing", "LMissing;")));
        race(load("race"));
        for (String name : List.of("race", "raceToFail")) race(call(SITE, name, MethodTypeDesc.of(CD_Object)));

        twice("lambda", supplier(SUPPLIER, STATIC, CD_Boolean, "getBoolean", "(Ljava/lang/String;)Z"));
        twice("no interface", supplier(CD_String, INTERFACE_STATIC, CD_List, "of", "()Ljava/util/List;"));
        twice("wrong tag", supplier(SUPPLIER, STATIC, CD_List, "of", "()Ljava/util/List;"));
        twice("no method", supplier(SUPPLIER, STATIC, CD_String, "missing", "()I"));
        twice("private", supplier(SUPPLIER, CONSTRUCTOR, ClassDesc.of("java.lang.Math"), "<init>", "()V"));
        twice("abstract", supplier(SUPPLIER, CONSTRUCTOR, CD_Number, "<init>", "()V"));
        twice("void", supplier(SUPPLIER, STATIC, ClassDesc.of("java.lang.Thread"), "yield", "()V"));
        twice("field", supplier(SUPPLIER, STATIC_GETTER, CD_Integer, "MAX_VALUE", "I"));

        MethodTypeDesc join = type("(I)Ljava/lang/String;");
        twice("number constant", pushing(1).andThen(call(CONCAT, "any", join, "\1\2", 2.5)));
        twice("no values", call(CONCAT, "any", MethodTypeDesc.of(CD_String), ""));
        twice("few values", pushing(1).andThen(call(CONCAT, "any", join, "\1\1")));
        twice("few constants", pushing(1).andThen(call(CONCAT, "any", join, "\1\2")));
        twice("many constants", pushing(1).andThen(call(CONCAT, "any", join, "\1", "unused")));
        twice("most values", pushing(Collections.nCopies(200, 7).toArray(ConstantDesc[]::new))
            .andThen(call(CONCAT, "any", MethodTypeDesc.of(CD_String, Collections.nCopies(200, CD_int)), ",\1".repeat(200))));

        for (int start = -1; start <= 4; start++) twice("start " + start, switching("text", start, CD_String, 1, "text"));
        twice("null and bad start", switching(NULL, 2, CD_String));
        twice("no labels", switching("text", 0));
        twice("bad label", switching("text", 0, 1L));
        twice("many labels", switching(DynamicConstantDesc.ofNamed(CONSTANT, "works", CD_Object), 0,
            IntStream.range(0, 1000).mapToObj(i -> 1000 - i).toArray(ConstantDesc[]::new)));
    }
}
