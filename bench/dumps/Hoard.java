// Fills the heap with about so many megabytes of one shape, and times dumps of it.
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

public class Hoard {
    record Order(long id, String customer, int[] items) {}

    static final List<Object> kept = new ArrayList<>();

    // Each entry takes about 128 bytes in six objects.
    static Object objects() {
        Map<Long, Order> orders = new HashMap<>();
        for (long id = 1000; id < 1000 + 8192; id++) orders.put(id, new Order(id, "c" + id, new int[3]));
        return orders;
    }

    static Object arrays() {
        return new Object[] {new byte[512 << 10], new long[32 << 10], new char[128 << 10]};
    }

    public static void main(String[] arguments) throws Exception {
        for (int megabytes = Integer.parseInt(arguments[1]); megabytes > 0; megabytes--)
            kept.add(arguments[0].equals("objects") ? objects() : arrays());
        System.gc();
        var diagnostics = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        long used = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
        Path file = Path.of("hoard.hprof");
        for (int round = 0; round < 2 * Integer.parseInt(arguments[2]); round++) {
            boolean onlyLive = round % 2 == 0;
            long start = System.nanoTime();
            diagnostics.dumpHeap(file.toString(), onlyLive);
            long nanos = System.nanoTime() - start;
            System.out.println("result " + (onlyLive ? "live " : "all ") + used + " " + Files.size(file) + " " + nanos);
            Files.delete(file);
        }
    }
}
