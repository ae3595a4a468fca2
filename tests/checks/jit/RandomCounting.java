// Seeded random loops of the kinds that are peeled, unswitched, unrolled and checked in advance. Each first runs
// within bounds, and then with limits that overflow, run off an array or are never reached.
// options: -Xbatch -Xmn2m
import module java.base;
import support.Generated;

public class RandomCounting {
    static final int LOOPS = 40;
    static final String PARAMETERS = "(int from, int to, int shift, boolean flag, int[] ints, long[] longs, char[] chars, Object[] objects, Box box, Object thing)";
    static final String[] HEADS = {
        "for (int i = from; i < to; i++)", "for (int i = from; i <= to; i += 3)", "for (int i = from; i != to; i++)", "for (int i = to; i != from; i--)",
        "for (int i = from; i + 4 <= to; i += 4)", "for (int i = from; i - 2 < to; i += 2)", "for (int i = to; i - 1 > from; i--)", "for (int i = to; i >= from; i -= 2)",
        "for (int i = 0; i < ints.length; i++)", "for (int i = 0; to > i; i++)", "for (long i = from; i < to; i++)", "for (long i = to; i >= from; i -= 4)",
        "for (int i = 0; i < 3; i++)", "for (int i = 7; i >= 0; i -= 2)", "for (int i = from; i < box.size; i++)"};

    final Random random;

    RandomCounting(long seed) { random = new Random(seed); }

    String any(String... choices) { return choices[random.nextInt(choices.length)]; }
    String index() { return "(int) (" + any("i", "i", "i + 1", "i + shift", "i + shift + 2", "2 * i + 1", "199 - i", "i * shift", "up", "down", "down + shift", "i & 15", "i % 8", "sum & ints.length - 1") + ")"; }
    String value() { return any("ints[#]", "ints[#]", "longs[#]", "chars[#]", "box.size", "i / 4", "i % 2", "up * 31", "shift * 5", "Objects.checkIndex(i * 4L, to * 4L + 40)").replace("#", index()); }
    String test() { return any("flag", "!flag", "shift > 1", "box instanceof Crate", "objects == null", "i > to - shift", "up < 150", "i >= 0", "(sum & 3) == 0", "isEven(sum)", value() + " > 50"); }

    String statement(int depth) {
        return switch (random.nextInt(depth > 0 ? 12 : 6)) {
            case 0, 1 -> "sum " + any("+=", "^=", "= sum * 31 +") + " " + value() + ";";
            case 2 -> any("ints[#] += $;", "longs[#] = $;", "chars[#] = (char) ($);").replace("#", index()).replace("$", value());
            case 3 -> any("objects[#] = new int[1];", "objects[#] = box;", "local.size += $;", "if (sum == 12345) objects[0] = local;").replace("#", index()).replace("$", value());
            case 4 -> any("if (i >= to + 9) return sum;", "if (up > 400) break;", "if (down < -200) throw new IllegalStateException();");
            case 5 -> any("sum += box.weight();", "if (thing instanceof Box any) sum += any.size;", "if (TYPES[up & 3].isInstance(thing)) sum += ((Box) thing).size;",
                "{ Box either; if (thing instanceof Crate crate) either = crate; else if (thing instanceof Tin tin) either = tin; else { up++; down--; continue; } sum += either.parts[0]; }");
            case 6, 7, 8 -> "if (" + test() + ") { " + statement(depth - 1) + " }" + (random.nextBoolean() ? " else { " + statement(depth - 1) + " }" : "");
            case 9 -> "{ int known = " + test() + " ? 1 : 2; " + statement(0) + " if (known == 1) { " + statement(0) + " } }";
            case 10 -> "if (" + test() + ") { up++; down--; continue; }";
            default -> "for (int k = 0; k < " + any("2", "shift", "(int) i % 30") + "; k++) sum += longs[k];";
        };
    }

    String loop(int number) {
        var body = new StringBuilder();
        for (int count = 1 + random.nextInt(3); count > 0; count--) body.append(statement(1)).append('\n');
        // Either ends a loop that would run for long.
        String head = any(HEADS), fuel = head.contains("!=") || head.contains("long") || random.nextBoolean() ? "if (up > 5000) break;" : "sum += ints[up];";
        return """
            static long loop%d%s {
            long sum = 0; int up = 0, down = 120; Box local = new Box(shift);
            %s { %s
            %sup++; down--; }
            return sum + 7L * up + local.size; }
            """.formatted(number, PARAMETERS, head, fuel, body);
    }

    String program() {
        var out = new StringBuilder("""
            import java.util.*;
            public class Subject {
            static class Box { int size; int[] parts = {4}; Box(int size) { this.size = size; } int weight() { return size; } }
            static class Crate extends Box { Crate(int size) { super(size); } int weight() { return 3; } }
            static class Tin extends Box { Tin() { super(9); } }
            static final Class<?>[] TYPES = {Box.class, Crate.class, Box.class, Tin.class};
            static final Object[] THINGS = {new Crate(1), new Tin(), null, -1L, new int[] {-8, -8}};
            interface Loop { long run%s; }
            static final int CALM = %d;
            static boolean isEven(long value) { return value %% 2 == 0; }
            static final int[] ENDS = {0, 1, 5, 99, 100, 255, 256, 300, -1, -7, Integer.MAX_VALUE, Integer.MAX_VALUE - 2, Integer.MAX_VALUE - 40, Integer.MIN_VALUE, Integer.MIN_VALUE + 3};
            static long drive(Loop loop) {
              var random = new SplittableRandom(1); long sum = 0;
              int[] ints = random.ints(256, 0, 100).toArray(); long[] longs = random.longs(256, 0, 100).toArray(); char[] chars = new char[256]; Object[] objects = new Object[256];
              for (int round = 0; round < CALM + 500; round++) {
                boolean wild = round > CALM && round %% 2 == 0;
                int from = wild ? ENDS[random.nextInt(ENDS.length)] : round %% 4, to = wild ? ENDS[random.nextInt(ENDS.length)] : 20 + round %% 61;
                try {
                  sum = sum * 31 + loop.run(from, to, wild ? ENDS[random.nextInt(10)] : round %% 3, round %% 5 < 2, ints, wild && round %% 14 == 0 ? null : longs, chars, objects,
                      round %% 7 < 3 ? new Crate(to) : new Box(to), THINGS[round %% (wild || round < 10 ? 5 : 2)]);
                } catch (RuntimeException e) { sum += e instanceof IndexOutOfBoundsException ? 1 : e instanceof NullPointerException ? 2 : 3; }
              }
              return sum + Arrays.hashCode(ints) + Arrays.hashCode(longs) + Arrays.hashCode(chars) + Arrays.stream(objects).filter(each -> each instanceof int[]).count();
            }
            """.formatted(PARAMETERS, Generated.rounds(5500)));
        var run = new StringBuilder("public static String run() { return \"\"");
        for (int number = 0; number < LOOPS; number++) {
            out.append(loop(number));
            run.append(" + Long.toHexString(drive(Subject::loop" + number + ")) + ' '");
        }
        return out.append(run).append(";\n}\n}\n").toString();
    }

    public static void main(String[] args) throws Exception { Generated.run(args, 1, seed -> new RandomCounting(seed).program()); }
}
