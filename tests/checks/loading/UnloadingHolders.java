// What keeps a class loaded, and what must not: each case checks both, and then goes on using the survivors.
import static support.Check.*;

import module java.base;
import support.Asm;
import support.Loader;

public class UnloadingHolders {
    public interface Only { int get(); }
    public static class Implementor implements Only {
        static final Object CONSTANT = new Object();
        public int get() { return CONSTANT == sink ? 0 : 1; }
    }
    public static class Late implements Only {
        public int get() { return 2; }
    }
    public static class Thrower implements Runnable {
        public void run() { throw new IllegalStateException(); }
    }
    public static class Sleeper {
        static int[] state = {7};
        public static int run() throws InterruptedException {
            entered.release();
            leave.acquire();
            return state[0];
        }
    }
    public static class Token {}
    public static class Giver {
        public static Token give() { return null; }
    }
    public static class Taker {
        public static Object run() { return Giver.give(); }
    }

    public static final Semaphore entered = new Semaphore(0), leave = new Semaphore(0);
    static Object holder;

    /** Collects, and reuses whatever metaspace that has freed. */
    static void collectAndReuse() throws Exception {
        for (int round = 0; round < 2; round++) {
            System.gc();
            for (int i = 0; i < 100; i++) new Loader(new Asm("Filler").run("iconst_0 ireturn")).run("Filler");
        }
    }

    static void expect(String label, WeakReference<?> reference, Value use) throws Exception {
        collectAndReuse();
        say(label, "kept", !reference.refersTo(null), outcome(use));
        holder = null;
        say(label, "unloaded", collectUntil(() -> reference.refersTo(null)));
    }

    static <T> WeakReference<T> hold(T subject, Value keeper) throws Throwable {
        holder = keeper.get();
        return new WeakReference<>(subject);
    }

    static Class<?> hidden(Class<?> model) throws Exception {
        return MethodHandles.lookup().defineHiddenClass(Loader.bytesOf(model), true).lookupClass();
    }

    static WeakReference<?> backtrace() throws Throwable {
        Loader loader = new Loader().copy(Thrower.class);
        return hold(loader, () -> thrown(loader.<Runnable>create(Thrower.class.getName())::run));
    }

    static WeakReference<?> handle() throws Throwable {
        Class<?> type = hidden(Late.class);
        return hold(type, () -> MethodHandles.lookup().findConstructor(type, MethodType.methodType(void.class)));
    }

    static WeakReference<?> initiated() throws Throwable {
        Loader defining = new Loader().copy(Token.class);
        var way = new AtomicReference<>(defining);
        var initiating = new ClassLoader(null) {
            @Override protected Class<?> findClass(String name) throws ClassNotFoundException { return way.getAndSet(null).loadClass(name); }
        };
        Class.forName(Token.class.getName(), false, initiating);
        return hold(defining, () -> initiating);
    }

    static WeakReference<?> frame(FutureTask<?>[] task) throws Throwable {
        Loader loader = new Loader().copy(Sleeper.class);
        var run = new AtomicReference<>(loader.initialize(Sleeper.class.getName()).getMethod("run"));
        new Thread(task[0] = new FutureTask<>(() -> run.getAndSet(null).invoke(null))).start();
        entered.acquire();
        return new WeakReference<>(loader);
    }

    static int call(Only only) { return only.get(); }

    static int heat(Only only) {
        int total = 0;
        for (int i = 0; i < 2_000_000; i++) total += call(only);
        return total;
    }

    static WeakReference<?> inlined() throws Throwable {
        Class<?> type = hidden(Implementor.class);
        say(heat((Only) type.getConstructor().newInstance()));
        return hold(type, () -> type.getConstructor().newInstance());
    }

    static WeakReference<?> constrained(Loader parent) throws Throwable {
        Loader child = new Loader(parent).copy(Taker.class, Token.class);
        child.initialize(Token.class.getName());
        child.run(Taker.class.getName());
        return hold(child, () -> child);
    }

    static WeakReference<?> exportedTo() throws Throwable {
        Loader loader = new Loader();
        var descriptor = ModuleDescriptor.newModule("m").packages(Set.of("p")).build();
        var finder = new ModuleFinder() {
            final ModuleReference reference = new ModuleReference(descriptor, null) {
                @Override public ModuleReader open() { return null; }
            };
            public Optional<ModuleReference> find(String name) { return Optional.of(reference).filter(r -> name.equals("m")); }
            public Set<ModuleReference> findAll() { return Set.of(reference); }
        };
        var configuration = ModuleLayer.boot().configuration().resolve(finder, ModuleFinder.of(), Set.of("m"));
        Loader owner = new Loader();
        var controller = ModuleLayer.defineModules(configuration, List.of(ModuleLayer.boot()), name -> owner);
        Module module = controller.layer().findModule("m").get();
        controller.addExports(module, "p", loader.getUnnamedModule()).addReads(module, loader.getUnnamedModule());
        sink = module;
        return hold(loader, loader::getUnnamedModule);
    }

    public static void main(String[] args) throws Throwable {
        expect("inlined", inlined(), () -> heat((Only) holder));
        say(heat(new Late()));
        expect("backtrace", backtrace(), () -> ((Throwable) holder).getStackTrace()[0].getMethodName());
        expect("handle", handle(), () -> ((Only) ((MethodHandle) holder).invoke()).get());
        expect("initiated", initiated(), () -> Class.forName(Token.class.getName(), false, (ClassLoader) holder).getName());
        var task = new FutureTask<?>[1];
        expect("frame", frame(task), () -> { leave.release(); return task[0].get(); });
        expect("module", exportedTo(), () -> ((Module) sink).canRead((Module) holder));

        Loader parent = new Loader().copy(Giver.class, Token.class);
        for (int i = 0; i < 2; i++) expect("constraint", constrained(parent), () -> "");
        see("free of the constraint", () -> parent.initialize(Token.class.getName()).getName());
    }
}
