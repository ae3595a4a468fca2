// options: -Xmx64m
// Damaged class files are accepted or refused as on HotSpot, and the accepted ones run as they do there.
// For a longer campaign: java Mutants SEED COUNT [messages]
import static support.Check.*;

import module java.base;
import java.lang.classfile.instruction.*;
import support.Loader;

public class Mutants {
    /** Uses nothing that class version 49 lacks, and has no loop. */
    public static class Classic extends ArrayList<String> implements Comparable<Classic> {
        static final long LIMIT = 1L << 40;
        static final String NAME = "clássic";
        private long total;
        protected double[][] grid = new double[2][3];

        Classic(long start) { super(start > 0 ? 4 : 8); total = start; }

        public int compareTo(Classic other) { return total < other.total ? -1 : modCount - other.modCount; }

        static Number pick(int key, float weight) throws IOException {
            switch (key) {
                case 1: return Integer.valueOf(key);
                case 2: case 3: return Double.valueOf(weight / 2);
                case 4: throw new IOException(NAME);
            }
            switch (key) {
                case -100: return null;
                case 1000: return Long.valueOf(LIMIT >>> key);
                default: return Short.valueOf((short) key);
            }
        }

        public static int run() {
            Classic a = new Classic(LIMIT), b = new Classic(-3);
            List<String> names = a;
            byte[] bytes = {1, 2};
            Object[] things = {a, bytes.clone(), new char[1], NAME};
            long sum = a.total++ + (b.total += bytes[1]--);
            a.grid[1][2] = b.grid[0][1]++ - sum;
            try {
                names.add((String) things[3]);
                sum += pick(things.length - 2, sum).intValue() + pick(4, 0).longValue();
            } catch (IOException | ClassCastException e) {
                sum ^= e.getClass().getName().length();
            } finally {
                sum *= things[2] instanceof char[] ? 3 : 5;
            }
            return (int) (sum % 9973 + a.grid[1][2] % 97) + a.compareTo(b) + a.size();
        }
    }

    @Deprecated
    public record Modern<T>(@Deprecated T item, long count) implements Supplier<String>, Cloneable {
        public String get() { return item + ":" + count; }

        private static <E extends Exception> int weigh(Object thing) throws E {
            return switch (thing) {
                case Modern<?> modern -> (int) modern.count();
                case int[] numbers -> numbers.length;
                case null, default -> -1;
            };
        }

        public static int run() throws CloneNotSupportedException {
            Modern<String> modern = new Modern<>("seven", 7);
            ToIntFunction<Object> function = Modern::weigh;
            IntSupplier supplier = () -> function.applyAsInt(modern) + modern.get().length();
            return supplier.getAsInt() + (modern.equals(modern.clone()) ? 100 : 0);
        }
    }

    public sealed interface Contract permits Contract.Kept {
        int FIRST = 1;
        final class Kept implements Contract {}

        default int twice(int value) { return 2 * hidden(value); }
        private int hidden(int value) { return value; }
        static int run() { return FIRST; }
    }

    record Subject(String name, byte[] file, int[] codePositions) {
        static Subject of(Class<?> type, int version) {
            byte[] file = Loader.bytesOf(type);
            file[7] = (byte) version;
            var positions = IntStream.builder();
            String text = new String(file, StandardCharsets.ISO_8859_1);
            for (MethodModel method : ClassFile.of().parse(file).methods()) {
                byte[] code = method.findAttribute(java.lang.classfile.Attributes.code()).orElseThrow().codeArray();
                int start = text.indexOf(new String(code, StandardCharsets.ISO_8859_1));
                IntStream.range(start, start + code.length).forEach(positions);
            }
            return new Subject(type.getName(), file, positions.build().toArray());
        }

        byte[] mutant(Random random) {
            byte[] copy = file.clone();
            int at = random.nextBoolean() ? codePositions[random.nextInt(codePositions.length)] : random.nextInt(copy.length);
            copy[at] = (byte) switch (random.nextInt(4)) {
                case 0 -> random.nextInt(256);
                case 1 -> copy[at] ^ 1 << random.nextInt(8);
                case 2 -> copy[at] + random.nextInt(-4, 5);
                default -> file[codePositions[random.nextInt(codePositions.length)]];
            };
            return copy;
        }
    }

    /** Only code that never goes backwards is sure to end. */
    static boolean isSafeToRun(byte[] file) {
        for (MethodModel method : ClassFile.of(ClassFile.DebugElementsOption.DROP_DEBUG).parse(file).methods()) {
            var code = (java.lang.classfile.attribute.CodeAttribute) method.code().orElse(null);
            int end = 0;
            for (CodeElement element : code == null ? List.<CodeElement>of() : code.elementList()) {
                int next = end += element instanceof Instruction instruction ? instruction.sizeInBytes() : 0;
                Predicate<Label> isBehind = label -> code.labelToBci(label) < next;
                boolean isUnsafe = switch (element) {
                    case BranchInstruction branch -> isBehind.test(branch.target());
                    case TableSwitchInstruction table -> isBehind.test(table.defaultTarget()) || table.cases().stream().map(SwitchCase::target).anyMatch(isBehind);
                    case LookupSwitchInstruction lookup -> isBehind.test(lookup.defaultTarget()) || lookup.cases().stream().map(SwitchCase::target).anyMatch(isBehind);
                    case ExceptionCatch handler -> {
                        int target = code.labelToBci(handler.handler()), overlap = code.labelToBci(handler.tryEnd()) - target;
                        yield overlap > 0 && !(overlap == 2 && code.codeArray()[target] == Opcode.ASTORE.bytecode());
                    }
                    case DiscontinuedInstruction _ -> true;
                    default -> false;
                };
                if (isUnsafe) return false;
            }
        }
        return true;
    }

    static Object fate(String name, byte[] file, boolean withMessages) {
        Class<?> type;
        try {
            type = new Loader().define(name, file);
            type.getFields(); // links
        } catch (LinkageError | SecurityException e) {
            return withMessages ? e.toString().lines().findFirst().get() : e.getClass();
        }
        if (!Boolean.TRUE.equals(outcome(() -> isSafeToRun(file)))) return "accepted";
        return outcome(() -> type.getMethod("run").invoke(null));
    }

    public static void main(String[] args) {
        var random = new Random(args.length > 0 ? Long.parseLong(args[0]) : 1);
        int count = args.length > 1 ? Integer.parseInt(args[1]) : 250;
        say("false varargs", fate(Modern.class.getName(), ClassFile.of().transformClass(ClassFile.of().parse(Loader.bytesOf(Modern.class)),
            ClassTransform.transformingMethods(method -> method.methodName().equalsString("weigh"), (method, part) -> {
                if (part instanceof AccessFlags flags) method.withFlags(flags.flagsMask() | ClassFile.ACC_VARARGS);
                else method.with(part);
            })), false));
        for (Subject subject : List.of(Subject.of(Classic.class, 69), Subject.of(Classic.class, 50), Subject.of(Classic.class, 49),
                Subject.of(Modern.class, 69), Subject.of(Contract.class, 69))) {
            say(subject.name, subject.file[7], fate(subject.name, subject.file, true));
            for (int i = 0; i < count; i++) {
                byte[] mutant = subject.mutant(random);
                int at = Math.max(0, Arrays.mismatch(mutant, subject.file));
                // HotSpot gives these opcodes the lengths of its own, and so may meet another fault first.
                boolean isReserved = (mutant[at] & 255) > 201 && IntStream.of(subject.codePositions).anyMatch(p -> p == at);
                Object fate = fate(subject.name, mutant, args.length > 2 && !isReserved);
                say(at, subject.file[at] & 255, mutant[at] & 255, isReserved && fate == ClassFormatError.class ? VerifyError.class : fate);
            }
        }
    }
}
