// Spends its time in two small methods that get inlined, and that have no safepoint.
// It runs for as many seconds of its own processor time as its argument says, on a virtual thread if there is another.
import java.lang.management.ManagementFactory;

public class Busy {
    static volatile long sink;

    static long heavy(long x) {
        x = x * x + 1;
        x = x * x + 3;
        x = x * x + 5;
        x = x * x + 7;
        x = x * x + 9;
        x = x * x + 11;
        x = x * x + 13;
        return x * x + 15;
    }

    static long light(long x) {
        x = x * x + 2;
        return x * x + 4;
    }

    static long spin(long x) {
        for (int i = 0; i < 100_000; i++) x = light(heavy(x + i));
        return x;
    }

    static void work(double seconds) {
        var system = (com.sun.management.OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        for (long end = system.getProcessCpuTime() + (long) (seconds * 1e9); system.getProcessCpuTime() < end;) {
            sink = spin(sink);
            Thread.yield();
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        double seconds = Double.parseDouble(arguments[0]);
        if (arguments.length > 1) Thread.startVirtualThread(() -> work(seconds)).join();
        else work(seconds);
    }
}
