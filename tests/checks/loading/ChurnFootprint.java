// options: -Xmx32m
// Dropped classes leave no mark: their memory goes back to the system, and the collector's pauses stay few.
import static support.Check.*;

import module java.base;
import module java.management;
import support.Asm;
import support.Loader;

public class ChurnFootprint {
    static final boolean IS_CARAFE = System.getProperty("java.vm.name").startsWith("Carafe");

    static long pauses(String manager) {
        return ManagementFactory.getGarbageCollectorMXBeans().stream().filter(bean -> bean.getName().equals(manager))
            .mapToLong(GarbageCollectorMXBean::getCollectionCount).sum();
    }

    static long committedMegabytes() { return ManagementFactory.getMemoryMXBean().getNonHeapMemoryUsage().getCommitted() >> 20; }

    static long residentMegabytes() throws IOException { return Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[1]) / 256; }

    static List<Class<?>> define(int count, byte[] file) { return Stream.<Class<?>>generate(() -> new Loader().define("T", file)).limit(count).toList(); }

    public static void main(String[] arguments) throws Exception {
        byte[] small = new Asm("T").constructor().bytes();
        // Each marking finds old regions to evacuate, and the pause after it has many cards to scan.
        var old = new Object[200_000];
        for (int i = 0; i < (IS_CARAFE ? 200_000 : 1000); i++) {
            sink = new Loader().define("T", small);
            if (i % 4 == 0) old[i * 32 % old.length] = new Object();
        }
        say("few pauses", !IS_CARAFE || pauses("G1 Young Generation") <= pauses("G1 Concurrent GC") * 3 / 2);

        var large = new Asm("T");
        for (int i = 0; i < 1000; i++) large.method(Asm.STATIC, "m" + i, "()V", "return");
        for (int round = 0; round < 2; round++) {
            sink = define(IS_CARAFE ? 1500 : 10, large.bytes());
            long committed = committedMegabytes(), resident = residentMegabytes();
            sink = null;
            System.gc();
            say("given back", !IS_CARAFE || (committed - committedMegabytes() > 60 && resident - residentMegabytes() > 60));
        }
    }
}
