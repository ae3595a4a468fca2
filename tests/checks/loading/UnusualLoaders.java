// Loaders that misbehave or are not parallel-capable, hidden classes, nests, and the JDK's own loaders.
import static support.Asm.*;
import static support.Check.*;

import module java.base;
import java.lang.invoke.MethodHandles.Lookup.ClassOption;
import support.Asm;
import support.Loader;

public class UnusualLoaders {
    static class Answering extends ClassLoader {
        final Value answer;
        Answering(Value answer) { this.answer = answer; }
        Class<?> loaded(String name) { return findLoadedClass(name); }

        @Override public Class<?> loadClass(String name) throws ClassNotFoundException {
            say("asked for", name, "locked", Thread.holdsLock(this));
            try {
                return (Class<?>) answer.get();
            } catch (ClassNotFoundException | RuntimeException | Error e) {
                throw e;
            } catch (Throwable e) {
                throw new AssertionError(e);
            }
        }
    }

    sealed interface Shape permits Square {}
    record Square() implements Shape {}
    private static int secret = 5;

    static void misbehaving() throws Exception {
        for (Value answer : List.<Value>of(() -> null, () -> String.class, () -> int.class, () -> { throw new IllegalStateException("no"); }))
            explain("forName", () -> Class.forName("p.Asked", false, new Answering(answer)));
        explain("primitive", () -> Class.forName("int", false, new Answering(() -> int.class)));
        var once = new Answering(() -> Square.class);
        String name = Square.class.getName();
        say(once.loaded(name), Class.forName(name, false, once), Class.forName("[[L" + name + ";", false, once), once.loaded(name));
    }

    /** Two threads enter one cycle at different classes, each holding the lock that the other needs next. */
    static void cycleInParallel() throws Exception {
        var gate = new CountDownLatch(2);
        Loader loader = new Loader(new Asm("C0").extend("C1"), new Asm("C1").extend("C0")) {
            @Override public Class<?> define(String name, byte[] file) {
                gate.countDown();
                thrown(gate::await);
                return super.define(name, file);
            }
            static { registerAsParallelCapable(); }
        };
        var outcomes = new Object[2];
        inParallel(2, id -> outcomes[id] = outcome(() -> loader.initialize("C" + id)));
        say("parallel cycle", outcomes);
    }

    static void hidden() throws Throwable {
        byte[] file = new Asm("H").method(STATIC, "secret", "()I", "getstatic F=UnusualLoaders.secret:I ireturn")
            .run("invokestatic M=H.secret:()I ireturn").bytes();
        for (ClassOption[] options : new ClassOption[][] {{}, {ClassOption.NESTMATE}, {ClassOption.NESTMATE, ClassOption.STRONG}}) {
            Class<?> type = MethodHandles.lookup().defineHiddenClass(file, true, options).lookupClass();
            say(type.getName().replaceAll("0x\\p{XDigit}{16}", "ADDRESS"), type.arrayType().getName().replaceAll("0x\\p{XDigit}+", "ADDRESS"),
                type.getNestHost() == type, type.getNestMembers().length, outcome(() -> type.getMethod("run").invoke(null)));
            say(outcome(() -> Class.forName(type.getName())), outcome(() -> Class.forName(type.getName().replace('/', '+'))), outcome(() -> Class.forName("H")));
        }
        see("hidden and sealed", () -> MethodHandles.lookup().defineHiddenClass(new Asm("UnusualLoaders$Square").implement("UnusualLoaders$Shape").bytes(), true));
        Class<?> stray = new Loader().copy(Square.class, Shape.class).loadClass(Square.class.getName());
        say("host in another loader", stray.getNestHost() == stray, stray.getModifiers(), Square.class.isNestmateOf(Shape.class));
    }

    static void builtIn() throws Exception {
        for (String name : List.of("java.sql.Date", "java.sql.Time", "com.sun.source.tree.Tree", "com.sun.source.tree.IfTree", "java.util.logging.Level", "java.sql.Gone")) {
            for (ClassLoader loader : List.of(ClassLoader.getSystemClassLoader(), ClassLoader.getPlatformClassLoader())) see(name, () -> {
                Class<?> type = Class.forName(name, false, loader);
                CodeSource source = type.getProtectionDomain().getCodeSource();
                return Arrays.asList(type.getModule(), type.getPackage(), source == null ? null : source.getLocation(), type == loader.loadClass(name));
            });
        }
        say(java.sql.Date.class.getProtectionDomain() == java.sql.Time.class.getProtectionDomain());
        List<String> names = Stream.of("Array", "Blob", "Clob", "Ref", "RowId", "Struct", "Types", "Wrapper", "Driver", "Savepoint").map(name -> "java.sql." + name).toList();
        Set<Class<?>> raced = ConcurrentHashMap.newKeySet();
        inParallel(4, id -> { for (String name : names) raced.add(id % 2 == 0 ? Class.forName(name) : ClassLoader.getSystemClassLoader().loadClass(name)); });
        say("raced", raced.size(), Stream.of(Package.getPackages()).anyMatch(each -> each.getName().equals("java.util.logging")));
    }

    public static void main(String[] args) throws Throwable {
        misbehaving();
        cycleInParallel();
        hidden();
        builtIn();
    }
}
