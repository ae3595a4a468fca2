// A method that leaves with a lock, or unlocks what it did not lock, throws, and its locks are released: cold and hot.
import static support.Check.*;

import module java.base;
import support.Asm;
import support.Loader;

public class UnbalancedLocks {
    static final int SYNCHRONIZED = 0x20;

    static void run(String label, int access, String code) throws Throwable {
        byte[] file = new Asm("Odd").version(49).method(Asm.PUBLIC | Asm.STATIC | access, "run", "(Ljava/lang/Object;Ljava/lang/Object;)I", code).bytes();
        Class<?> type = new Loader().define("Odd", file);
        Method method = type.getMethod("run", Object.class, Object.class);
        Object first = new Object(), second = new Object[0];
        Set<String> seen = new TreeSet<>();
        Action once = () -> seen.add(outcome(() -> method.invoke(null, first, second)) + " " + Thread.holdsLock(first) + " "
            + Thread.holdsLock(second) + " " + Thread.holdsLock(type));
        for (int i = 0; i < 300; i++) once.run();
        synchronized (first) { once.run(); }
        say(label, seen, Thread.holdsLock(first));
    }

    public static void main(String[] args) throws Throwable {
        String collect = "sipush #9000 newarray 11 pop ";
        for (int access : new int[] {0, SYNCHRONIZED}) {
            run("returns", access, "aload_0 monitorenter iconst_1 ireturn");
            run("throws", access, "aload_0 monitorenter aload_1 monitorenter " + collect + "aconst_null athrow");
            run("twice and once", access, "aload_1 monitorenter aload_1 monitorenter aload_1 monitorexit iconst_1 ireturn");
            run("unlocks only", access, "aload_0 monitorexit iconst_1 ireturn");
            run("unlocks another", access, "aload_1 monitorenter aload_0 monitorexit iconst_1 ireturn");
            run("out of order", access, "aload_0 monitorenter aload_1 monitorenter " + collect + "aload_0 monitorexit aload_1 monitorexit iconst_1 ireturn");
            run("unprotected", access, "aload_0 monitorenter iconst_1 iconst_0 idiv aload_0 monitorexit ireturn");
            run("overwritten", access, "aload_0 monitorenter aload_1 astore_0 aload_0 monitorexit iconst_1 ireturn");
            run("on one path", access, "aload_0 ifnull @end aload_1 monitorenter end: iconst_1 ireturn");
            run("in loops", access, "iconst_0 istore_2 in: aload_1 monitorenter iinc 2 1 iload_2 bipush 20 if_icmplt @in "
                + "out: aload_1 monitorexit iinc 2 255 iload_2 ifgt @out iconst_1 ireturn");
            run("null", access, "aconst_null monitorexit iconst_1 ireturn");
            run("its own", access, "ldc_w C=Odd monitorexit iconst_1 ireturn");
        }
        run("caught", 0, "aload_1 monitorenter from: iconst_1 ireturn to: pop aload_1 monitorexit iconst_2 ireturn .catch=from,to,to,any");
    }
}
