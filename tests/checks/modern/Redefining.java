// Redefined classes: running frames, inlining callers, handles, reflection, traces, refusals and unloading.
// options: -Xbatch -XX:+UnlockDiagnosticVMOptions -XX:DisableIntrinsic=_multiplyHigh
// agent: Redefining
import static support.Check.*;

import module java.base;
import java.lang.instrument.*;
import java.lang.reflect.Method;
import java.lang.annotation.Annotation;

@Retention(RetentionPolicy.RUNTIME) @Target({ElementType.TYPE, ElementType.METHOD, ElementType.FIELD, ElementType.PARAMETER})
@interface Note { String value(); long[] numbers() default {}; Thread.State state() default Thread.State.NEW; }
@Retention(RetentionPolicy.RUNTIME) @Target(ElementType.TYPE_USE) @interface Use { int value(); }

// Each class whose name ends in another digit is a later version of the one with 0.
@Note("first") class Shop0 implements Supplier<String> {
    @Note("field") static @Use(1) int stock = 7;
    @Note("price") static int price(@Note("argument") int count) { return count * 2; }
    static int steady() { return 5; }
    public String get() { return "old " + stock; }
    static String across(Runnable between) { String before = "old"; between.run(); return before + " " + new StringBuilder("dlo").reverse() + " " + price(1); }
    static long spin(AtomicInteger stage) { long sum = 0; for (int i = 0; stage.get() < 2; i++) { sum = price(1); if (i == 300_000) stage.set(1); } return sum * 100 + price(1); }
    static Throwable trace() { return new Throwable(); }
    static void empty() {}
}
@Note(value = "second", numbers = {1L << 40, 3}, state = Thread.State.BLOCKED) class Shop1 implements Supplier<String> {
    @Note("new field") static @Use(77777) int stock = 9;
    static void empty() { stock++; }
    static Throwable trace() { return new Error(); }
    static long spin(AtomicInteger stage) { return -1; }
    static String across(Runnable between) { return List.of(1.5, 2L, "new").toString(); }
    public String get() { return "new " + stock; }
    static int steady() { return 5; }
    @Note("dearer") static int price(@Note("another") int count) throws IllegalStateException { return count * 3; }
}
class Outlet extends Shop0 {}

interface Greeter0 { default String greet() { return "hello"; } }
interface Greeter1 { default String greet() { return "good day"; } }

class Plain0 { int a; int f() { return 1; } }
class Plain1 { int a; int f() { return 2; } }
class Plain2 { long a; int f() { return 1; } }
class Plain3 { int a; int f() { return 1; } void g() {} }
class Plain4 { int a; }
class Plain5 { int a; synchronized int f() { return 1; } }
final class Plain6 { int a; int f() { return 1; } }
class Plain7 implements Cloneable { int a; int f() { return 1; } }
class Plain8 { int a; int f() { return 1; } class Inner {} }

public class Redefining {
    static Instrumentation tool;

    public static void premain(String options, Instrumentation instrumentation) { tool = instrumentation; }

    static byte[] file(String name, int version) {
        try (InputStream in = ClassLoader.getSystemResourceAsStream(name + version + ".class")) {
            return replace(in.readAllBytes(), name + version, name + 0);
        } catch (IOException e) { throw new UncheckedIOException(e); }
    }

    static byte[] replace(byte[] file, String old, String text) {
        return new String(file, StandardCharsets.ISO_8859_1).replace(old, text).getBytes(StandardCharsets.ISO_8859_1);
    }

    static ClassDefinition version(Class<?> type, int number) { return new ClassDefinition(type, file(type.getName().replace("0", ""), number)); }

    static void become(Class<?> type, int number) {
        try { tool.redefineClasses(version(type, number)); } catch (ReflectiveOperationException | UnmodifiableClassException e) { throw new Error(e); }
    }

    static long callers(Supplier<String> shop, MethodHandle price) throws Throwable {
        long sum = 0;
        for (int i = 0; i < 200_000; i++) sum += Shop0.price(1) + Shop0.steady() + (int) price.invokeExact(1) + shop.get().charAt(0);
        return sum;
    }

    static void calls() throws Throwable {
        MethodHandle price = MethodHandles.lookup().findStatic(Shop0.class, "price", MethodType.methodType(int.class, int.class));
        IntUnaryOperator reference = Shop0::price;
        Method method = Shop0.class.getDeclaredMethod("price", int.class);
        for (int number : new int[] {0, 1, 0, 1, 1}) {
            become(Shop0.class, number);
            for (int i = 0; i < 1000; i++) Shop0.empty();
            say("calls", callers(new Outlet(), price), reference.applyAsInt(5), method.invoke(null, 5), new Shop0().get());
        }
        Greeter0 greeter = new Greeter0() {};
        for (int number : new int[] {0, 1, 0}) {
            become(Greeter0.class, number);
            long length = 0;
            for (int i = 0; i < 100_000; i++) length += greeter.greet().length();
            say("default method", length);
        }
    }

    static void frames() throws Exception {
        become(Shop0.class, 0);
        say("old frame", Shop0.across(() -> { become(Shop0.class, 1); System.gc(); }), Shop0.across(null));
        become(Shop0.class, 0);
        AtomicInteger stage = new AtomicInteger();
        FutureTask<Long> spinner = new FutureTask<>(() -> Shop0.spin(stage));
        new Thread(spinner).start();
        while (stage.get() == 0) Thread.sleep(1);
        become(Shop0.class, 1);
        stage.set(2);
        say("compiled frame", spinner.get() % 100);

        become(Shop0.class, 0);
        Semaphore parked = new Semaphore(0), resumed = new Semaphore(0);
        FutureTask<String> frozen = new FutureTask<>(() -> Shop0.across(() -> { parked.release(); resumed.acquireUninterruptibly(); }));
        Thread.startVirtualThread(frozen);
        parked.acquire();
        become(Shop0.class, 1);
        resumed.release();
        say("frozen frame", frozen.get());
        say("trace", Shop0.trace().getStackTrace()[0]);
        become(Shop0.class, 0);
        Throwable early = Shop0.trace();
        become(Shop0.class, 1);
        say("earlier trace", early.getStackTrace()[0].getMethodName(), early.getClass());
    }

    static void reflection() throws Exception {
        Method earlier = null;
        for (int number : new int[] {0, 1, 0, 1}) {
            become(Shop0.class, number);
            if (earlier != null) say("read late", earlier.getAnnotation(Note.class).value());
            Method price = Shop0.class.getDeclaredMethod("price", int.class);
            Field stock = Shop0.class.getDeclaredField("stock");
            Note note = Shop0.class.getAnnotation(Note.class);
            say("annotations", note.value(), Arrays.toString(note.numbers()), note.state(), stock.getAnnotation(Note.class).value(),
                stock.getAnnotatedType().getAnnotation(Use.class).value(), ((Note) price.getParameterAnnotations()[0][0]).value(),
                Arrays.toString(price.getExceptionTypes()));
            earlier = price;
        }
        say("inherited", Arrays.stream(Outlet.class.getMethods()).anyMatch(method -> method.getName().equals("get")));
    }

    static void refuse(String what, ClassDefinition... definitions) {
        try { tool.redefineClasses(definitions); say(what, "accepted"); } catch (Throwable e) { say(what, e); }
    }

    static void refusals() {
        for (int number = 2; number <= 8; number++) refuse("version " + number, version(Plain0.class, number));
        refuse("name", new ClassDefinition(Plain0.class, replace(file("Plain", 1), "Plain0", "Plain9")));
        refuse("unsound", new ClassDefinition(Plain0.class, replace(file("Plain", 1), "\5\254", "\1\254")));
        byte[] future = file("Plain", 1);
        future[7] = 99;
        refuse("future", new ClassDefinition(Plain0.class, future));
        refuse("truncated", new ClassDefinition(Plain0.class, Arrays.copyOf(future = file("Plain", 1), future.length - 3)));
        refuse("all or none", version(Plain0.class, 1), new ClassDefinition(Shop0.class, future));
        Runnable lambda = () -> {};
        refuse("hidden", new ClassDefinition(lambda.getClass(), future));
        say("unchanged", new Plain0().f());
    }

    // Every loaded class goes through, and two of the library's are changed.
    static void library() throws Exception {
        ClassFileTransformer transformer = new ClassFileTransformer() {
            @Override public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] file) {
                return "java/util/Optional".equals(name) ? replace(file, "Optional.empty", "Optional.blank")
                    : "java/util/OptionalLong".equals(name) ? replace(file, "OptionalLong.empty", "OptionalLong.blank") : file;
            }
        };
        tool.addTransformer(transformer, true);
        say("loaded later", OptionalLong.empty(), Optional.empty());
        tool.retransformClasses(Object.class, String.class, Thread.class, MethodHandle.class, Method.class, HashMap.class, Class.class, Optional.class);
        say("retransformed", Optional.empty(), Redefining.class.getDeclaredMethod("library").getName());
        tool.removeTransformer(transformer);
        tool.retransformClasses(Optional.class, OptionalLong.class);
        say("restored", OptionalLong.empty(), Optional.empty());
    }

    static long products() {
        long sum = 0;
        for (int i = 0; i < 100_000; i++) sum += Math.multiplyHigh(1L << 62, 8);
        return sum;
    }

    // HotSpot would go on using its intrinsic, so the options turn that off. Carafe ignores them.
    static void intrinsic() throws Exception {
        say("intrinsic", products());
        byte[] file = support.Loader.bytesOf(Math.class);
        tool.redefineClasses(new ClassDefinition(Math.class, ClassFile.of().transformClass(ClassFile.of().parse(file),
            ClassTransform.transformingMethods(method -> method.methodName().equalsString("multiplyHigh"), (method, element) -> {
                if (element instanceof CodeModel) method.withCode(code -> code.lconst_1().lreturn()); else method.with(element);
            }))));
        say("intrinsic", products());
        tool.redefineClasses(new ClassDefinition(Math.class, file));
    }

    // The earlier request is slow, and must not undo the later one.
    static void racing() throws Exception {
        Semaphore begun = new Semaphore(0);
        Thread main = Thread.currentThread();
        ClassFileTransformer transformer = new ClassFileTransformer() {
            @Override public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] file) {
                if (old != Plain0.class) return null;
                if (Thread.currentThread() == main) return file("Plain", 1);
                begun.release();
                LockSupport.parkNanos(200_000_000);
                return null;
            }
        };
        tool.addTransformer(transformer, true);
        Thread slow = start(() -> tool.retransformClasses(Plain0.class));
        begun.acquire();
        tool.retransformClasses(Plain0.class);
        slow.join();
        say("racing", new Plain0().f());
        tool.removeTransformer(transformer);
        tool.retransformClasses(Plain0.class);
    }

    // As tracing agents do, this adds to the code that asks the application loader for a class.
    static void loaders() throws Exception {
        ClassFileTransformer transformer = new ClassFileTransformer() {
            @Override public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] file) {
                if (old != ClassLoader.class) return null;
                return ClassFile.of().transformClass(ClassFile.of().parse(file), ClassTransform.transformingMethodBodies(
                    method -> method.methodName().equalsString("loadClass") && method.methodTypeSymbol().parameterCount() == 1, new CodeTransform() {
                        @Override public void accept(CodeBuilder code, CodeElement element) { code.with(element); }
                        @Override public void atStart(CodeBuilder code) {
                            code.aload(1).ldc("asked").invokestatic(ClassDesc.of("java.lang.System"), "setProperty",
                                MethodTypeDesc.of(ConstantDescs.CD_String, ConstantDescs.CD_String, ConstantDescs.CD_String)).pop();
                        }
                    }));
            }
        };
        tool.addTransformer(transformer, true);
        tool.retransformClasses(ClassLoader.class);
        say("loadClass", System.getProperty(Plain6.class.getName()), System.getProperty(Plain7.class.getName()));
        tool.removeTransformer(transformer);
        tool.retransformClasses(ClassLoader.class);
    }

    static WeakReference<Class<?>> redefineInOwnLoader() throws Exception {
        byte[] file = file("Plain", 0);
        Class<?> type = new ClassLoader(null) { Class<?> own = defineClass("Plain0", file, 0, file.length); }.own;
        become(type, 1);
        Constructor<?> constructor = type.getDeclaredConstructor();
        Method f = type.getDeclaredMethod("f");
        constructor.setAccessible(true);
        f.setAccessible(true);
        say("own loader", f.invoke(constructor.newInstance()), new Plain0().f());
        return new WeakReference<>(type);
    }

    public static void main(String[] args) throws Throwable {
        calls();
        frames();
        reflection();
        refusals();
        library();
        loaders();
        intrinsic();
        racing();
        WeakReference<Class<?>> type = redefineInOwnLoader();
        for (int i = 0; i < 5 && type.get() != null; i++) System.gc();
        say("unloaded", type.get() == null);
    }
}
