// Random control flow that javac never emits: loops with several entries, values on the stack across jumps,
// handlers that lead backwards. The arguments are FIRST_SEED SEED_COUNT.
// options: -Xbatch
import static support.Check.*;

import module java.base;
import support.Asm;
import support.Generated;
import support.Loader;

public class RandomJumps {
    public static class Cell {
        public static Cell escaped;
        public int value;
        public byte small;
        public Cell next;
        public synchronized int bump(int by) { return value += 1000 / (by & 63); }
        public static int picky(int x) { if ((x & 31) == 7) throw new IllegalStateException(); return x >> 1; }
    }

    static final String CELL = "RandomJumps$Cell", VALUE = "F=" + CELL + ".value:I", SMALL = "F=" + CELL + ".small:B",
        NEXT = "F=" + CELL + ".next:L" + CELL + ";", ESCAPED = "F=" + CELL + ".escaped:L" + CELL + ";",
        NEW = "new C=" + CELL + " dup invokespecial M=" + CELL + ".<init>:()V";

    /** The locals are 0 to 3: ints, 4: a long, 6 to 8: cells, 9: an array, 10: fuel, 11: anything. */
    record Generator(Random random, int blocks, boolean keepsOperand, int backwardShare) {
        String pick(String... choices) { return choices[random.nextInt(choices.length)]; }
        String number() { return " " + random.nextInt(4) + " "; }
        String cell() { return " " + (6 + random.nextInt(3)) + " "; }

        String value(int depth) {
            if (depth == 0) return random.nextInt(4) == 0 ? "bipush " + random.nextInt(-9, 70) + " " : "iload" + number();
            String inner = value(depth - 1);
            return switch (random.nextInt(12)) {
                case 0 -> inner + pick("i2b ", "i2c ", "ineg ", "i2d dconst_1 dadd d2i ");
                case 1 -> inner + "bipush 31 iand aload 9 swap iaload ";
                case 2 -> inner + "aload" + cell() + "getfield " + pick(VALUE, SMALL) + " iadd ";
                case 3 -> inner + "invokestatic M=" + CELL + ".picky:(I)I ";
                case 4 -> inner + "aload" + cell() + "swap invokevirtual M=" + CELL + ".bump:(I)I ";
                case 5 -> inner + "i2l lload 4 " + pick("lcmp ", "dup2_x2 lmul ladd l2i ", "lxor dup2 lstore 4 l2i ");
                default -> inner + value(0) + pick("iadd ", "isub ", "imul ", "ixor ", "iushr ", "irem ", "dup_x1 iadd ixor ");
            };
        }

        String statement() {
            return switch (random.nextInt(14)) {
                case 0, 1 -> NEW + " astore" + cell();
                case 2 -> "aload" + cell() + "astore" + cell();
                case 3 -> "aload" + cell() + "aload" + cell() + "putfield " + NEXT + " ";
                case 4 -> pick("aload" + cell() + "getfield " + NEXT + " dup getfield " + VALUE + " pop astore" + cell(), "aload" + cell() + "putstatic " + ESCAPED + " ", "");
                case 5, 6 -> "aload" + cell() + value(1) + "putfield " + pick(VALUE, SMALL) + " ";
                case 7 -> "aload 9 " + value(0) + "bipush 31 iand " + value(1) + "iastore ";
                case 8 -> pick("fconst_1 fstore 11 ", "aload" + cell() + "astore 11 ", "iload 0 istore 11 iinc 11 5 iload 11 istore" + number());
                case 9 -> keepsOperand ? value(1) + "iadd " : "iinc" + number() + "1 ";
                default -> value(2) + "istore" + number();
            };
        }

        /** Every way back uses fuel. */
        String target(int from) {
            if (random.nextInt(100) < backwardShare) return "@back" + random.nextInt(from + 1) + " ";
            return "@block" + Math.min(from + 1 + random.nextInt(3), blocks) + " ";
        }

        String jump(int from) {
            return switch (random.nextInt(7)) {
                case 0 -> "";
                case 1 -> "aload" + cell() + "aload" + cell() + pick("if_acmpeq ", "if_acmpne ") + target(from);
                case 2 -> value(0) + "sipush #255 iand ifeq " + target(from);
                case 3 -> value(1) + "iconst_1 iand ifeq " + target(from) + "goto " + target(from);
                default -> value(1) + value(0) + pick("if_icmplt ", "if_icmpge ", "if_icmpne ") + target(from);
            };
        }

        String method() {
            var code = new StringBuilder(".locals=12 .stack=12 iload 1 istore 10 iload 0 iconst_3 imul dup istore 1 dup istore 2 iconst_5 iushr istore 3 "
                + "lconst_1 lstore 4 bipush 31 newarray 10 astore 9 " + NEW + " astore 6 " + NEW + " astore 7 " + NEW + " astore 8 ");
            String operand = keepsOperand ? "iload 2 " : "";
            code.append(operand);
            for (int block = 0; block < blocks; block++) {
                code.append("block" + block + ": nop ");
                for (int i = random.nextInt(4); i > 0; i--) code.append(statement());
                code.append(jump(block));
            }
            code.append("block" + blocks + ": " + (keepsOperand ? "" : "iconst_0 ") + "lload 4 l2i iadd aload 9 iconst_3 iaload iadd ");
            for (int i = 0; i < 4; i++) code.append("bipush 31 imul iload " + i + " iadd ");
            code.append("aload" + cell() + "getfield " + VALUE + " ixor aload" + cell() + "getfield " + SMALL + " iadd ireturn ");
            for (int block = 0; block < blocks; block++) {
                String goOn = " iinc 10 -1 iload 10 ifle @block" + blocks + " goto @block" + block + " ";
                code.append("back" + block + ":" + goOn + "handler" + block + ": pop iinc 0 1 " + operand + goOn);
            }
            for (int i = random.nextInt(5); i > 0; i--) {
                int from = random.nextInt(blocks), to = random.nextInt(from, blocks) + 1;
                code.append(".catch=block" + from + ",block" + to + ",handler" + (backwardShare > 0 ? random.nextInt(blocks) : Math.min(to, blocks - 1)) + ","
                    + pick("any", "java/lang/ArithmeticException", "java/lang/RuntimeException", "java/lang/IllegalStateException") + " ");
            }
            return code.toString();
        }
    }

    static long run(int seed) throws Exception {
        var random = new Random(seed * 7919L);
        String code = new Generator(random, random.nextInt(3, 14), random.nextInt(3) == 0, 10 * random.nextInt(4)).method();
        Asm asm = new Asm("Jumps").version(49).implement("java/util/function/IntBinaryOperator").constructor()
            .method(Asm.STATIC, "run", "(II)I", code)
            .method(Asm.PUBLIC, "applyAsInt", "(II)I", "iload_1 iload_2 invokestatic M=Jumps.run:(II)I ireturn");
        var program = (IntBinaryOperator) new Loader(asm).loadClass("Jumps").getConstructor().newInstance();
        long hash = 0;
        Cell.escaped = new Cell();
        for (int round = 0; round < Generated.rounds(7000); round++) {
            try {
                hash = hash * 31 + program.applyAsInt(random.nextInt() >> round % 32, round < seed % 3 ? 20_000 : 8);
            } catch (RuntimeException e) {
                hash = hash * 31 + e.getClass().getName().length();
            }
            hash += Cell.escaped.value;
        }
        return hash;
    }

    /** The block `late` is only ever reached from behind, and leads on to a loop without passing `early`. */
    static long enterLoopLate() throws Exception {
        Asm asm = new Asm("Late").version(49).implement("java/util/function/IntBinaryOperator").constructor()
            .method(Asm.PUBLIC, "applyAsInt", "(II)I", """
                iconst_1 ifne @side
                late: iconst_1 ifne @loop
                side: iload_1 iconst_1 iand ifne @late
                early: iload_1 iload_1 imul iload_2 iadd istore_2
                loop: iload_1 iload_1 imul istore_3 iinc 2 -1 iload_2 ifgt @loop
                iload_3 ireturn""".replace('\n', ' '));
        var program = (IntBinaryOperator) new Loader(asm).loadClass("Late").getConstructor().newInstance();
        long hash = 0;
        for (int round = 0; round < 7000; round++) hash = hash * 31 + program.applyAsInt(round % 8, 3);
        return hash;
    }

    public static void main(String[] args) throws Exception {
        if (args.length == 0) say(enterLoopLate());
        int first = args.length > 0 ? Integer.parseInt(args[0]) : 0, end = first + (args.length > 1 ? Integer.parseInt(args[1]) : 60);
        for (int seed = first; seed < end; seed++) say(seed, run(seed));
    }
}
