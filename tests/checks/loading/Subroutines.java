// Old class files with jsr and ret: chosen oddities, and random nests of try, catch and finally as old compilers wrote them.
import static support.Check.*;

import module java.base;
import support.Asm;
import support.Loader;

public class Subroutines {
    static final String COLLECT = " invokestatic M=java/lang/System.gc:()V ";
    static final String[] BODIES = {
        // Nested, each called twice.
        "iconst_0 istore_0 jsr @a jsr @a iload_0 ireturn a: astore_1 iinc 0 1 jsr @b jsr @b ret 1 b: astore_2 iinc 0 10 ret 2",
        // The inner one returns for both.
        "iconst_0 istore_0 jsr @a iinc 0 100 jsr @a iload_0 ireturn a: astore_1 jsr @b iinc 0 1 ret 1 b: astore_2 iinc 0 10 ret 1",
        // Left by a jump, and called again from the loop that it jumps into.
        "iconst_0 istore_0 top: jsr @a iload_0 ireturn a: astore_1 iinc 0 1 iload_0 iconst_5 if_icmplt @top ret 1",
        // Never returns, and the code after the call is another subroutine.
        "iconst_3 istore_0 jsr @b jsr @a b: astore_1 iinc 0 1 ret 1 a: pop iload_0 ireturn",
        // The address stays on the stack across calls and shuffles.
        "iconst_2 jsr @a jsr @a ireturn a: swap lconst_1 invokestatic M=java/lang/Long.signum:(J)I iadd" + COLLECT + "swap wide astore #7 wide ret #7",
        // A local is an int for one caller and a reference for the other, while objects move.
        "sipush #4660 istore_0 jsr @a iload_0 istore_2 iconst_3 newarray 10 astore_0 jsr @a aload_0 arraylength iload_2 iadd ireturn a: astore_1" + COLLECT + "ret 1",
        // Copies of a switch need other padding.
        "iconst_0 istore_0 nop jsr @a jsr @a jsr @a iload_0 ireturn a: astore_1 iload_0 tableswitch 0 0 0 #0 @c #0 #0 #0 #1 #0 @d #0 @c c: iinc 0 10 d: iinc 0 1 ret 1",
        // Once inlined, jumps of both kinds outgrow 16 bits.
        "iconst_0 istore_0 top: jsr @a jsr @a jsr @a jsr @a iload_0 sipush #30000 if_icmplt @top iload_0 ireturn "
            + "a: astore_1 iload_0 sipush #20000 if_icmpgt @out " + "iinc 0 1 ".repeat(4000) + "ret 1 out: iinc 0 99 iload_0 sipush #25000 if_icmplt @top iload_0 ireturn",
    };

    /** Local 0 sums up the path taken. Each depth has two more: for an exception and for a return address. */
    static final class Writer {
        final Random random;
        final StringBuilder code = new StringBuilder(), handlers = new StringBuilder();
        final Deque<String> pendingFinallies = new ArrayDeque<>();
        int labels;

        Writer(long seed) { random = new Random(seed); }

        void put(String format, Object... parts) { code.append(format.formatted(parts)).append(' '); }

        void statement(int depth) {
            int n = labels++;
            put("iload_0 bipush 31 imul sipush #%d iadd istore_0", random.nextInt(1000));
            switch (random.nextInt(depth == 3 ? 3 : 7)) {
                case 0 -> put("iload_0 iconst_3 iand ifne @on%d aconst_null athrow on%1$d: nop", n);
                case 1 -> {
                    put("iload_0 bipush 12 iand ifne @on%d", n);
                    for (String pending : pendingFinallies) put("jsr @%s", pending);
                    put("goto @next on%d: nop", n);
                }
                case 2 -> {}
                case 3 -> {
                    put("try%d:", n);
                    statement(depth + 1);
                    put("end%d: goto @on%1$d catch%1$d: pop", n);
                    handlers.append(" .catch=try%d,end%1$d,catch%1$d,java/lang/NullPointerException".formatted(n));
                    statement(depth + 1);
                    put("on%d: nop", n);
                }
                default -> tryFinally(depth, n);
            }
        }

        /** Jumps out of the body do not call the finally blocks around it, which would be inside their own ranges. */
        void tryFinally(int depth, int n) {
            var outer = List.copyOf(pendingFinallies);
            pendingFinallies.clear();
            pendingFinallies.push("finally" + n);
            put("try%d:", n);
            statement(depth + 1);
            statement(depth + 1);
            pendingFinallies.clear();
            put("end%d: jsr @finally%1$d goto @on%1$d catch%1$d: astore %2$d jsr @finally%1$d aload %2$d athrow", n, 2 + 2 * depth);
            handlers.append(" .catch=try%d,end%1$d,catch%1$d,any".formatted(n));
            put("finally%d: astore %d", n, 3 + 2 * depth);
            statement(depth + 1);
            put("ret %d on%d: nop", 3 + 2 * depth, n);
            pendingFinallies.addAll(outer);
        }

        String method() {
            put("iconst_0 istore_0 bipush 40 istore_1 top:");
            statement(0);
            statement(0);
            put("next: iinc 1 -1 iload_1 ifgt @top iload_0 ireturn failed: pop goto @next");
            return code + handlers.toString() + " .catch=top,next,failed,any";
        }
    }

    static Object run(String body) { return outcome(() -> new Loader(new Asm("T").version(49).run(body)).run("T")); }

    public static void main(String[] args) {
        for (int i = 0; i < BODIES.length; i++) say("chosen", i, run(BODIES[i]));
        for (int seed = 0; seed < 150; seed++) say("random", seed, run(new Writer(seed * 7919L).method()));
    }
}
