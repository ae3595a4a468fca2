// Seeded random programs, run until they are compiled and then with inputs that they have not seen.
// options: -Xbatch
import module java.base;
import support.Generated;

public class RandomPrograms {
    static final int LEVELS = 3, METHODS_PER_LEVEL = 8, CALM_ROUNDS = Generated.rounds(7000), WILD_ROUNDS = 300;
    static final String PARAMETERS = "(int i0, long l0, double d0, int[] ints, Shape s0, int i1, float f0, long l1, Shape s1, int wild)";
    static final String PRELUDE = """
        interface Sized { int size(); }
        static class Shape implements Sized {
            int x; long y; byte b; char c; double d; Shape next;
            Shape(int x, long y) { this.x = x; this.y = y; }
            public int size() { return x + 1; }
            synchronized int bump(int by) { return x += by; }
            boolean isSmall() { return x < 100 && y < 1000; }
        }
        static class Square extends Shape { Square(int x) { super(x, 3); } public int size() { return x * x; } }
        static final class Ring extends Shape { Ring(int x) { super(7, x); } public int size() { return (int) y ^ x; } }
        record Pair(int left, long right) {}
        static int count; static long total; static volatile int shared; static Shape kept;
        static final byte[] bytes = new byte[40]; static final long[] longs = new long[40];
        static final double[] doubles = new double[40]; static final char[] chars = new char[40];
        static final Shape[] shapes = new Shape[8];
        """;

    final Random random;
    final StringBuilder out = new StringBuilder();
    final Deque<String> counters = new ArrayDeque<>();
    int level, names, callsLeft;

    RandomPrograms(long seed) { random = new Random(seed); }

    String any(String... choices) { return choices[random.nextInt(choices.length)]; }
    String intVariable() { return "i" + random.nextInt(6); }
    String counter() { return counters.isEmpty() ? intVariable() : counters.stream().skip(random.nextInt(counters.size())).findFirst().get(); }

    /** Fills in a template: upper-case letters after $ stand for expressions of a type, small ones for variables. */
    String fill(int depth, String... templates) {
        return Pattern.compile("\\$(.)").matcher(any(templates)).replaceAll(hole -> Matcher.quoteReplacement(switch (hole.group(1).charAt(0)) {
            case 'I' -> integer(depth - 1);
            case 'L' -> wide(depth - 1);
            case 'D' -> real(depth - 1);
            case 'B' -> condition(depth - 1);
            case 'S' -> shape(depth - 1);
            case 'X' -> index(depth - 1);
            case 'K' -> any("0", "1", "-1", "2", "3", "7", "8", "10", "31", "32", "33", "255", "-128", "65535", "1000003", "Integer.MIN_VALUE", "Integer.MAX_VALUE");
            case 'N' -> any("1", "2", "3", "4", "7", "10", "16", "-1", "-5", "641", "1000003", "Integer.MAX_VALUE", "Integer.MIN_VALUE");
            case 'i' -> intVariable();
            case 'c' -> counter();
            case 'l' -> "l" + random.nextInt(4);
            case 'd' -> "d" + random.nextInt(3);
            default -> "s" + random.nextInt(4);
        }));
    }

    String index(int depth) {
        if (!counters.isEmpty() && random.nextInt(3) > 0) return fill(depth, "$c", "$c + 3", "$c + wild", "2 * $c + 1", "30 - $c", "$c + (i0 & 7)");
        return fill(depth, "$I & 31", "5", "($I & 15) + wild");
    }

    String integer(int depth) {
        if (depth <= 0) return fill(0, "$i", "$i", "$c", "$K", "count", "$s.x");
        return "(" + fill(depth, "$I + $I", "$I - $I", "$I * $I", "$I / $N", "$I % $N", "$I / ($I | 1)", "$I % (($I & 7) + 1 - (wild & 1))", "$I & $I", "$I | $I", "$I ^ $I",
            "$I << $I", "$I >> $I", "$I >>> $I", "- $I", "(byte) $I", "(char) $I", "(short) $I", "(int) $L", "(int) $D", "(int) f0", "$B ? $I : $I", "ints[$X]", "ints[$X]", "bytes[$X]",
            "chars[$X]", "$S.size()", "((Sized) $S).size()", "$S.b + $s.c", "$s.bump($I)", "ints.length", "Math.min($I, $I)", "Math.max($I, $I)", "Math.abs($I)", "Integer.bitCount($I)",
            "Integer.rotateLeft($I, $I)", "Long.numberOfLeadingZeros($L)", "Long.compare($L, $L)", "new Pair($I, $L).left()", "new int[] {$I, $I}[1]", "Integer.valueOf($I).hashCode()", "shared", "$i", "$K") + ")";
    }

    String wide(int depth) {
        if (depth <= 0) return fill(0, "$l", "$l", "total", "$s.y", "(long) $K", "0x123456789ABCDEFL", "Long.MIN_VALUE");
        if (level > 0 && callsLeft > 0 && counters.isEmpty() && random.nextInt(4) == 0) {
            callsLeft--;
            return "m" + (level - 1) + "_" + random.nextInt(METHODS_PER_LEVEL) + fill(depth, "($I, $L, $D, ints, $S, $i, f0, $l, $s, wild)");
        }
        return "(" + fill(depth, "$L + $L", "$L - $I", "$L * $L", "$L / $N", "$L % $N", "$L / ($L | 1)", "$L & $L", "$L ^ $L", "$I & 0xFFFFFFFFL", "$L << $I", "$L >> $I", "$L >>> $I", "- $L",
            "(long) $I", "(long) $D", "$B ? $L : $L", "longs[$X]", "Math.multiplyHigh($L, $L)", "Long.reverseBytes($L)", "Long.remainderUnsigned($L, $L | 1)", "new Pair($I, $L).right()", "$l") + ")";
    }

    String real(int depth) {
        if (depth <= 0) return fill(0, "$d", "$d", "$s.d", "0.5", "-0.0", "1e300", "(double) f0");
        return "(" + fill(depth, "$D + $D", "$D - $D", "$D * $D", "$D / $D", "$D % 7.5", "- $D", "(double) $I", "(double) $L", "(double) ((float) $D * f0)", "Math.sqrt($D)", "Math.abs($D)",
            "Math.floor($D)", "Math.max($D, $D)", "doubles[$X]", "$B ? $D : $D", "$d") + ")";
    }

    String condition(int depth) {
        if (depth <= 0) return fill(0, "$i < $i", "($i & 1) == 0", "wild > 0");
        return "(" + fill(depth, "$I < $I", "$I >= $I", "$I == $I", "$L > $L", "$L != $L", "$D < $D", "$D >= $D", "$D == $D", "$D != $D", "!($D > $D)", "f0 <= $I", "$B && $B", "$B || $B",
            "$S instanceof Square", "$s.next == null", "$S == $s", "$S.isSmall()", "!$s.isSmall()", "$s.getClass() == Ring.class", "wild > 2", "($I & 63) == 0") + ")";
    }

    String shape(int depth) {
        if (depth <= 0) return fill(0, "$s");
        return "(" + fill(depth, "$s", "$s", "new Shape($I, $L)", "(Shape) new Square($I)", "(Shape) new Ring($I)", "$B ? $S : $S", "shapes[$I & 7]", "wild > 3 ? (Square) $s : $s") + ")";
    }

    void block(int depth) {
        out.append("{\n");
        for (int i = 1 + random.nextInt(4); i > 0; i--) statement(depth - 1);
        out.append("}\n");
    }

    void loop(int depth) {
        String name = "k" + names++;
        out.append("L").append(name).append(": ").append(fill(1, "for (int # = 0; # < ($i & 7); #++) ", "for (int # = 0; # < ints.length - 34 + wild; #++) ", "for (int # = 9; # >= 0; # -= 3) ",
            "for (int # = i1 & 3; # <= 11; # += 4) ", "for (int # = 5; # > -wild; #--) ").replace("#", name));
        counters.push(name);
        block(depth);
        counters.pop();
    }

    void statement(int depth) {
        switch (depth <= 0 ? 0 : random.nextInt(14)) {
            case 5, 6 -> {
                out.append(fill(3, "if ($B) "));
                block(depth);
                if (random.nextBoolean()) { out.append("else "); block(depth); }
            }
            case 7, 8 -> { if (counters.size() < 2) loop(depth); }
            case 9 -> {
                int step = random.nextBoolean() ? 1 : 37;
                out.append(fill(2, "switch (($I & 7) * " + step + " + wild) {\n"));
                for (int key = 0; key < 10; key += 1 + random.nextInt(2)) {
                    out.append("case ").append(key * step).append(": ");
                    statement(0);
                    if (random.nextInt(4) > 0) out.append("break;\n");
                }
                out.append("default: count++; }\n");
            }
            case 10 -> {
                out.append("try ");
                block(depth);
                out.append("catch (").append(any("ArithmeticException", "NullPointerException", "IndexOutOfBoundsException", "RuntimeException")).append(" e").append(names++).append(") ");
                block(1);
                if (random.nextBoolean()) { out.append("finally "); block(1); }
            }
            case 11 -> { out.append(fill(2, "synchronized ($S) ")); block(depth); }
            case 12 -> out.append(counters.isEmpty() ? fill(2, "if ($B && $B) return $L;\n", "if ($B && ($I & 15) == 0) throw new ArithmeticException();\n")
                : fill(2, "if ($B) continue L$c;\n", "if ($B) break L$c;\n"));
            default -> out.append(fill(3, "$i = $I", "$i += $I", "$i++", "$l = $L", "$l ^= $L", "$d = $D", "f0 = (float) $D", "$s = $S", "ints[$X] = $I", "ints[$X] += $I", "bytes[$X] = (byte) $I",
                "chars[$X]++", "longs[$X] = $L", "doubles[$X] = $D", "$s.x = $I", "$s.y += $L", "$s.b = (byte) $I", "$s.c = (char) $I", "$s.d = $D", "$s.next = $S", "count += $I", "total ^= $L",
                "shared = $I", "if (wild == 1) kept = $S", "if (wild == 5) $s = $s.next", "shapes[$I & 7] = $S", "System.arraycopy(ints, $X, ints, 3, 4)")).append(";\n");
        }
    }

    String program() {
        out.append("public class Subject {\n").append(PRELUDE);
        for (level = 0; level < LEVELS; level++) {
            for (int i = 0; i < METHODS_PER_LEVEL; i++) {
                callsLeft = 2;
                out.append("static ").append(random.nextInt(6) == 0 ? "synchronized " : "").append("long m" + level + "_" + i).append(PARAMETERS).append(" {\n")
                    .append("int i2 = i0 ^ 5, i3 = i1 * 3, i4 = 4, i5 = -i0; long l2 = l0 + i1, l3 = 9; double d1 = d0 * 2, d2 = i0; Shape s2 = new Shape(i1, l1), s3 = new Square(i0);\n");
                for (int statements = 1 + random.nextInt(i + 1); statements > 0; statements--) statement(3);
                out.append("return i0 + 3L * i1 + 5L * i2 + 7L * i3 + i4 + i5 + l0 + 3 * l1 + 5 * l2 + l3 + Double.hashCode(d0 + d1) + Double.hashCode(d2) + Float.hashCode(f0) + s2.x + s2.b + s3.y;\n}\n");
            }
        }
        out.append("public static String run() {\nvar random = new java.util.SplittableRandom(1); var sums = new StringBuilder(); int[] ints = new int[40];\n");
        for (int method = 0; method < LEVELS * METHODS_PER_LEVEL; method++) {
            out.append("""
                { long sum = 0;
                  for (int round = 0; round < %d; round++) {
                    int wild = round < %d ? 0 : random.nextInt(7);
                    if (round %% 64 == 0) { for (int i = 0; i < 8; i++) shapes[i] = i %% 3 == 0 ? new Square(i) : new Shape(i, round); java.util.Arrays.fill(doubles, round); }
                    try {
                      sum = sum * 31 + m%d_%d(random.nextInt(200) - 50, random.nextLong(), wild == 2 ? Double.NaN : random.nextDouble(), wild == 6 ? null : ints, new Shape(round, 2),
                          random.nextInt(), round, round, wild == 4 ? new Ring(round) : new Square(round), wild);
                    } catch (RuntimeException e) { sum += e.getClass().getName().length(); }
                  }
                  sums.append(Long.toHexString(sum + count + total + java.util.Arrays.hashCode(ints) + (kept == null ? 0 : kept.x + kept.y))).append(' '); }
                """.formatted(CALM_ROUNDS + WILD_ROUNDS, CALM_ROUNDS, method / METHODS_PER_LEVEL, method % METHODS_PER_LEVEL));
        }
        return out.append("return sums.toString();\n}\n}\n").toString();
    }

    public static void main(String[] args) throws Exception { Generated.run(args, 4, seed -> new RandomPrograms(seed).program()); }
}
