// Preview features of the language and the library, and what a VM says of class files that use them.
// javac: --enable-preview --release 25
// options: --enable-preview
import static support.Check.*;

import module java.base;

public class Previews {
    static final Supplier<String> NAME = StableValue.supplier(() -> { say("computed once"); return "stable"; });
    static final List<Integer> SQUARES = StableValue.list(64, i -> i * i);
    static final ScopedValue<String> USER = ScopedValue.newInstance();

    static String narrowest(long number) {
        return switch (number) {
            case 0L -> "zero";
            case byte b -> "byte";
            case int i when i > 0 -> "int";
            case float f -> "float";
            case long l -> "long";
        };
    }

    public static void main(String[] args) throws Exception {
        long sum = 0;
        for (int i = 0; i < 200_000; i++) sum += NAME.get().length() + SQUARES.get(i % 64) + narrowest((long) i * i * (i % 3 - 1)).length();
        say(sum, narrowest(0), narrowest(-5), narrowest(1 << 20), narrowest(1L << 40), narrowest((1L << 40) + 1));

        ScopedValue.where(USER, "inherited").call(() -> {
            try (var scope = StructuredTaskScope.open()) {
                var forked = scope.fork(USER::get);
                scope.join();
                say(forked.get());
            }
            return null;
        });
        try (var scope = StructuredTaskScope.open()) {
            scope.fork(() -> { Thread.sleep(Long.MAX_VALUE); return null; });
            scope.fork(() -> { throw new IOException("cancels its sibling"); });
            say(thrown(scope::join).getCause());
        }

        for (int major : new int[] {69, 68}) {
            byte[] bytes = ClassFile.of().build(ClassDesc.of("Of" + major), type -> type.withVersion(major, ClassFile.PREVIEW_MINOR_VERSION));
            attempt("a preview class of version " + major, () -> MethodHandles.lookup().defineClass(bytes));
        }
    }
}
