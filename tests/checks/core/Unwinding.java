// Where exceptions go: through locks, past catch types that are missing or not loaded yet, and out of a full stack.
import static support.Check.*;

import module java.base;
import support.Asm;
import support.Loader;

public class Unwinding {
    static class NeverThrown extends RuntimeException {}

    static final Object[] NO_OBJECTS = {};
    static int entered, left;

    synchronized void locked(int remaining) {
        if (remaining == 0) throw new IllegalStateException();
        new Unwinding().locked(remaining - 1);
    }

    synchronized Object inflated() throws InterruptedException {
        wait(1);
        return new int[] {7};
    }

    static void bottomless() { bottomless(); }

    /** Its handler covers its first instruction, but must not run unless the method has begun and holds its lock. */
    static synchronized void guarded() {
        try {
            entered++;
            guarded();
        } finally {
            left++;
        }
    }

    static void run(String label, String code) { see(label, () -> new Loader(new Asm("T").version(49).run(code)).run("T")); }

    /** A handler that throws to itself for ever must hold up neither a collection nor the exit. */
    static void pauseEndlessHandler() throws Exception {
        Asm asm = new Asm("Endless").version(49).implement("java/lang/Runnable").constructor()
            .method(Asm.PUBLIC, "run", "()V", "a: aconst_null b: athrow c: .catch=a,c,b,any");
        Thread thread = Thread.ofPlatform().daemon().start((Runnable) new Loader(asm).loadClass("Endless").getConstructor().newInstance());
        while (Stream.of(thread.getStackTrace()).noneMatch(frame -> frame.getClassName().equals("Endless"))) Thread.yield();
        Thread.sleep(20);
        System.gc();
        say("endless handler", thread.isAlive());
    }

    public static void main(String[] args) throws Exception {
        var outer = new Unwinding();
        say(thrown(() -> outer.locked(40)).getClass(), Thread.holdsLock(outer), outer.inflated(), Thread.holdsLock(outer));
        try {
            try {
                bottomless();
            } catch (NeverThrown e) {
                say("wrong handler");
            }
        } catch (StackOverflowError e) {
            say("overflow", e.getStackTrace()[0].getMethodName(), e.getStackTrace().length, e.getMessage());
        }
        say(thrown(Unwinding::guarded).getClass(), entered == left, Thread.holdsLock(Unwinding.class));

        run("first matching handler", "a: aconst_null athrow b: pop iconst_1 ireturn c: pop iconst_2 ireturn d: pop iconst_3 ireturn"
            + " .catch=a,b,b,java/lang/Error .catch=a,b,c,java/lang/RuntimeException .catch=a,b,d,any");
        run("missing catch type", "a: aconst_null athrow b: pop iconst_1 ireturn .catch=a,b,b,Absent");
        run("loop to the first instruction", "a: invokestatic M=java/lang/Math.random:()D pop2 iconst_0 ifne @a iconst_4 ireturn");

        Object number = 1;
        Object[] strings = new String[1];
        explain("index", () -> sink = NO_OBJECTS[-3]);
        explain("division", () -> sink = 1L % NO_OBJECTS.length);
        explain("cast", () -> sink = (String) number);
        explain("cast to an array", () -> sink = (Unwinding[]) strings);
        explain("array store", () -> strings[0] = number);
        explain("length", () -> sink = new long[2][NO_OBJECTS.length - 1]);
        pauseEndlessHandler();
    }
}
