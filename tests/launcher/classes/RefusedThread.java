import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/** A thread that the system refuses stays new, is not counted, and does not keep the VM alive. */
public class RefusedThread {
    public static void main(String[] args) {
        Thread huge = new Thread(null, () -> {}, "huge", 1L << 60);
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long started = threads.getTotalStartedThreadCount(), peak = threads.getPeakThreadCount();
        try {
            huge.start();
        } catch (OutOfMemoryError e) {
            System.out.print(threads.getTotalStartedThreadCount() - started + " " + (threads.getPeakThreadCount() - peak) + " ");
            System.out.println(huge.getState() + " " + huge.isAlive() + " " + e.getMessage());
        }
    }
}
