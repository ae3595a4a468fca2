// Methods at the compiler's limits: it must compile them in little memory, or leave them to the interpreter.
// options: -Xbatch --add-opens=java.base/java.lang=ALL-UNNAMED
import static support.Check.*;

import module java.base;
import support.Asm;
import support.Loader;

public class Extremes {
    static final int HOT = 7000;

    static IntUnaryOperator load(Asm asm) throws Exception {
        asm.version(49).implement("java/util/function/IntUnaryOperator").constructor()
            .method(Asm.PUBLIC, "applyAsInt", "(I)I", "iload_1 invokestatic M=Big.run:(I)I ireturn");
        return (IntUnaryOperator) new Loader(asm).loadClass("Big").getConstructor().newInstance();
    }

    static IntUnaryOperator load(String code) throws Exception { return load(new Asm("Big").method(Asm.STATIC, "run", "(I)I", code)); }

    static long sum(IntUnaryOperator method, int rounds) { return IntStream.range(0, rounds).mapToLong(method::applyAsInt).sum(); }

    static String repeat(int count, IntFunction<String> part) { return IntStream.rangeClosed(1, count).mapToObj(part).collect(Collectors.joining(" ", " ", " ")); }

    /** Compiled frames that are tiny fill the stack, and the last one has to become a huge interpreted one. */
    static void hugeInterpretedFrame() throws Exception {
        var method = load(".locals=40000 .catch=from,to,to,java/lang/StackOverflowError iload_0 ifeq @end "
            + "from: iload_0 iconst_1 isub invokestatic M=Big.run:(I)I ireturn to: pop iconst_m1 ireturn end: iconst_0 ireturn");
        for (int i = 0; i < HOT; i++) method.applyAsInt(0);
        say("overflow", method.applyAsInt(-1));
    }

    /** Each method only calls the next one twice, so inlining them all would add no node. */
    static void emptyCallTree() throws Exception {
        Asm asm = new Asm("Big").field(Asm.STATIC, "count", "I");
        int depth = 22;
        for (int i = 0; i < depth; i++) asm.method(Asm.STATIC, "m" + i, "()V", ("invokestatic M=Big.m" + (i + 1) + ":()V ").repeat(2) + "return");
        asm.method(Asm.STATIC, "m" + depth, "()V", "return");
        asm.method(Asm.STATIC, "run", "(I)I", "iload_0 ifne @end invokestatic M=Big.m0:()V end: iload_0 ireturn");
        say("call tree", sum(load(asm), HOT));
    }

    /** Every local is live across every branch. */
    static void manyLocals(int count) throws Exception {
        say("locals", count, sum(load(".locals=" + (count + 1) + repeat(count, i -> "iload_0 sipush #" + i + " iadd wide istore #" + i)
            + repeat(count, i -> "iload_0 sipush #" + i + " iand ifne @skip" + i + " wide iinc #" + i + " #1 skip" + i + ":")
            + "iconst_0" + repeat(count, i -> "wide iload #" + i + " iadd") + "ireturn"), HOT));
    }

    /** More arrays meet in one place than escape analysis can follow. */
    static void manyObjects() throws Exception {
        String make = repeat(46, i -> "iconst_1 newarray 10 dup astore " + i + " iconst_0 iload_0 bipush " + i + " imul iastore");
        say("objects", sum(load(".locals=47 iload_0 iconst_1 iand ifeq @other" + make + "goto @end other: iinc 0 3" + make
            + "end: iconst_0" + repeat(46, i -> "aload " + i + " iconst_0 iaload iadd") + "ireturn"), HOT));
    }

    /** It shares its name with two intrinsics. */
    static final MethodHandle INFLATE = inflate();

    static MethodHandle inflate() {
        try {
            Class<?> holder = Class.forName("java.lang.StringLatin1");
            return MethodHandles.privateLookupIn(holder, MethodHandles.lookup())
                .findStatic(holder, "inflate", MethodType.methodType(byte[].class, byte[].class, int.class, int.class));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static int inflated(int round) throws Throwable { return Arrays.hashCode((byte[]) INFLATE.invokeExact(new byte[] {1, 2, (byte) round}, 1, 2)); }

    public static void main(String[] args) throws Throwable {
        hugeInterpretedFrame();
        emptyCallTree();
        manyLocals(300);
        manyLocals(1500);
        manyObjects();
        long sum = 0;
        for (int round = 0; round < HOT; round++) sum += inflated(round);
        say("inflate", sum);
    }
}
