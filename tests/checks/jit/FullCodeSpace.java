// options: -XX:ReservedCodeCacheSize=3m -Xlog:disable
// Far more code gets hot than the code space holds, in classes that stay. The program goes on, and so does the compiler.
import static support.Check.*;

import module java.base;
import java.lang.management.ManagementFactory;
import support.Asm;
import support.Loader;

public class FullCodeSpace {
    static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(Object.class, "first"));
    static final MethodHandle INVOKER = SITE.dynamicInvoker();

    static int length() throws Throwable { return ((Object) INVOKER.invokeExact()).hashCode() & 1; }

    static WeakReference<Object> compileWithConstant() throws Throwable {
        Object constant = new Object();
        SITE.setTarget(MethodHandles.constant(Object.class, constant));
        for (int i = 0; i < 2_000_000; i++) length();
        SITE.setTarget(MethodHandles.constant(Object.class, "last"));
        return new WeakReference<>(constant);
    }

    public static void main(String[] args) throws Throwable {
        WeakReference<Object> constant = compileWithConstant();
        say("retired code lets go of its constants", collectUntil(() -> constant.refersTo(null)));

        byte[] file = new Asm("Work").implement("java/util/function/IntSupplier").constructor().field(Asm.STATIC, "x", "I")
            .method(Asm.PUBLIC, "getAsInt", "()I", "getstatic F=Work.x:I " + "dup iconst_3 imul ixor iconst_1 iadd ".repeat(400) + "dup putstatic F=Work.x:I ireturn")
            .bytes();
        var kept = new ArrayList<IntSupplier>();
        long total = 0;
        for (int i = 0; i < 2500; i++) {
            kept.add(new Loader().add("Work", file).create("Work"));
            for (int call = 0; call < 150; call++) total += kept.get(i).getAsInt();
        }
        for (IntSupplier each : kept) total += each.getAsInt();
        say(total, ManagementFactory.getMemoryPoolMXBeans().stream().filter(pool -> pool.getName().startsWith("Code"))
            .mapToLong(pool -> pool.getUsage().getUsed()).sum() < 4 << 20);
    }
}
