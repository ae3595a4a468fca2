// A call may name far more parameters than a method can have. Its error lists them all, in memory to match.
import static support.Check.*;

import module java.base;
import support.Asm;
import support.Loader;

public class LongDescriptors {
    static final int COUNT = 16_000;

    static long peakMegabytes() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/status")).stream().filter(line -> line.startsWith("VmHWM"))
            .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", ""))).sum() >> 10;
    }

    public static void main(String[] args) throws Exception {
        var loader = new Loader(new Asm("T").run(".stack=" + COUNT + " iconst_0".repeat(COUNT) + " invokestatic M=T.missing:(" + "Z".repeat(COUNT) + ")I ireturn"));
        long before = peakMegabytes();
        Throwable error = thrown(() -> loader.run("T")).getCause();
        say(error.getClass(), error.getMessage().length(), peakMegabytes() - before < 400);
    }
}
