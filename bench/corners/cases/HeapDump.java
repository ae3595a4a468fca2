import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import module java.base;

// sizes: 100000 1000000

/** Dumps a heap that holds that many strings. */
public final class HeapDump {
    public static void main(String[] args) throws Exception {
        Corner.sink = Inputs.words(1, Corner.SIZE);
        Path file = Corner.scratchFile("heap.hprof");
        HotSpotDiagnosticMXBean diagnostics = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        Harness.measure(() -> {
            diagnostics.dumpHeap(file.toString(), true);
            boolean hasAll = Files.size(file) > 40L * Corner.SIZE;
            Files.delete(file);
            return hasAll ? 1 : 0;
        }, args);
    }
}
