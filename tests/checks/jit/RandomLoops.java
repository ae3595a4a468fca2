// Seeded random loops of the kind that is vectorized: all element types, both directions, conditions, reductions and overlaps.
// options: -Xbatch
import module java.base;
import support.Generated;

public class RandomLoops {
    static final int LOOPS = 40;
    static final String[] TYPES = {"byte", "short", "char", "int", "long", "float", "double"};

    final Random random;
    String[] types; // of the current loop
    String index;

    RandomLoops(long seed) { random = new Random(seed); }

    String any(String... choices) { return choices[random.nextInt(choices.length)]; }
    String element(String type) { return type + any("A", "B") + "[" + any("i", "i", "i", "i + 1", "i + 9", "i + shift", "shift").replaceFirst("^i", index) + "]"; }
    static boolean isReal(String type) { return type.equals("float") || type.equals("double"); }

    String expression(String type, int depth) {
        if (depth == 0) return "(" + type + ") " + (random.nextInt(4) > 0 ? element(random.nextInt(3) > 0 ? type : any(types)) : any("factor", "3", "-100", "i"));
        String a = expression(type, depth - 1), b = expression(type, random.nextInt(depth));
        String[] forms = isReal(type) ? new String[] {"A + B", "A - B", "A * B", "A / B", "- A", "Math.abs(A)", "Math.sqrt(A)", "Math.fma(A, B, A)",
                "Math.min(A, B)", "Math.max(A, B)", "Math.floor(A / 4)", "Math.rint(A / 2)", "Math.round((float) A / 2)", "Math.pow(A, 2)"}
            : new String[] {"A + B", "A - B", "A + B", "A * B", "A & B", "A | B", "A ^ B", "- A", "A << 3", "A >> 2", "A >>> shift", "A << B", "Math.max(A, B)", "Math.min(A, B)",
                "Math.abs(A)", "Integer.rotateLeft((int) A, 7)", "(byte) A", "(char) A", "(int) A & 0xFFFFFFFFL", "A >> B", "A / 7", "A / 2", "A % 2", "A % 16",
                "A % 4 == 0 ? B : 1", "Integer.reverseBytes((int) A)", "Long.reverseBytes(A)"};
        return "(" + type + ") (" + any(forms).replaceAll("\\bA\\b", a).replaceAll("\\bB\\b", b) + ")";
    }

    String statement() {
        String type = any(types), value = expression(type, random.nextInt(3)), sum = any("small", "large", "small", "large", "kept", "longB[7]", "intA[shift]");
        if (isReal(type) || random.nextBoolean()) return element(type) + " = " + value + ";";
        String test = expression(any(types), 0) + any(" < ", " <= ", " > ", " >= ", " == ", " != ") + expression(any(types), 0);
        return any("# += $;", "# -= $;", "# ^= $;", "# |= $;", "if (?) #++;", "if (!(?)) # += 5;", "small = Math.max(small, (int) $);", "large = Math.min(large, $);", "# = # * 3 + (int) $;", "# += ? ? 1 : 0;",
            "# *= $ | 1;")
            .replace("#", sum).replaceFirst("\\?", test).replace("$", value);
    }

    String program() {
        String parameters = Arrays.stream(TYPES).map(type -> type + "[] " + type + "A, " + type + "[] " + type + "B").collect(Collectors.joining(", "));
        var out = new StringBuilder("public class Subject {\nstatic int kept;\n");
        var run = new StringBuilder("public static String run() {\nvar sums = new StringBuilder();\n");
        for (String type : TYPES) out.append("static %1$s[] %1$sA = new %1$s[100], %1$sB = new %1$s[100];\n".formatted(type));
        out.append("static final java.util.SplittableRandom random = new java.util.SplittableRandom(1);\nstatic long shuffle() { long sum = 0;\n");
        for (String type : TYPES) out.append(("sum = sum * 31 + java.util.Arrays.hashCode(%1$sA) + java.util.Arrays.hashCode(%1$sB);\n"
            + "for (int i = 0; i < 100; i++) { %1$sA[i] = (%1$s) (random.nextLong() >> i); %1$sB[i] = (%1$s) random.nextInt(-3, 4); }\n").formatted(type));
        out.append("floatA[17] = Float.NaN; doubleA[18] = Double.NaN; return sum; }\n");
        for (int loop = 0; loop < LOOPS; loop++) {
            types = new String[] {any(TYPES), any(TYPES)};
            if (random.nextBoolean()) types[1] = types[0];
            index = any("i", "i", "i", "88 - i");
            String header = any("i = from; i < to; i++", "i = from; i <= to; i++", "i = to; i > from; i--", "i = to; i >= from; i--");
            out.append("static long loop" + loop + "(int from, int to, int shift, int factor, " + parameters + ") {\nint small = factor; long large = -factor;\n")
                .append("for (int " + header + ") {\n" + statement() + (random.nextBoolean() ? "\n" + statement() : "") + "\n}\nreturn small + 31 * large + kept;\n}\n");
            String arrays = Arrays.stream(TYPES).map(type -> type + "A, round % 3 == 0 ? " + type + "A : " + type + "B").collect(Collectors.joining(", "));
            out.append("static long drive" + loop + "() { long sum = 0; for (int round = 0; round < " + Generated.rounds(2200) + "; round++) sum = sum * 31 + (round % 8 == 0 ? shuffle() : 0) + loop" + loop
                + "(round % 5, 5 + round % 83, round % 11, round, " + arrays + "); return sum; }\n");
            run.append("sums.append(Long.toHexString(drive" + loop + "())).append(' ');\n");
        }
        return out.append(run).append("return sums.toString();\n}\n}\n").toString();
    }

    public static void main(String[] args) throws Exception { Generated.run(args, 3, seed -> new RandomLoops(seed).program()); }
}
