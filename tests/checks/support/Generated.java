package support;

import static support.Check.*;

import module java.base;
import javax.tools.ToolProvider;

/** Compiles and runs seeded programs: each is a class Subject whose static run() gives what to print. */
public final class Generated {
    private Generated() {}

    /** With -Dbrief=true, as few as -XX:Stress=jit needs to take a method through all tiers. */
    public static int rounds(int usual) { return Boolean.getBoolean("brief") ? usual / 16 : usual; }

    /** For a longer search the arguments are FIRST_SEED SEED_COUNT [FOLDER]; the folder keeps the programs for the next run. */
    public static void run(String[] args, int usualCount, LongFunction<String> generator) throws Exception {
        long first = args.length > 0 ? Long.parseLong(args[0]) : 1, count = args.length > 1 ? Long.parseLong(args[1]) : usualCount;
        for (long seed = first; seed < first + count; seed++) {
            Path folder = Files.createDirectories(Path.of(args.length > 2 ? args[2] : ".", "seed" + seed));
            if (!Files.exists(folder.resolve("Subject.class"))) {
                Path source = Files.writeString(folder.resolve("Subject.java"), generator.apply(seed));
                require(ToolProvider.getSystemJavaCompiler().run(null, null, null, "-proc:none", "-nowarn", "-Xlint:none", source.toString()) == 0, "the program compiles");
            }
            try (var loader = new URLClassLoader(new URL[] {folder.toUri().toURL()})) {
                say(seed, loader.loadClass("Subject").getMethod("run").invoke(null));
            }
        }
    }
}
