import module java.base;
import java.lang.management.ManagementFactory;

// sizes: 20 200

/** Polls the beans as a metrics library does, with that many threads waiting. */
public final class ManagementCalls {
    public static void main(String[] args) throws Exception {
        for (int i = 0; i < Corner.SIZE; i++) {
            Corner.start(i, index -> Thread.sleep(Long.MAX_VALUE));
        }
        Harness.measure(() -> {
            long sum = 0;
            for (int i = 0; i < 10; i++) {
                var threads = ManagementFactory.getThreadMXBean();
                Corner.sink = threads.dumpAllThreads(true, false);
                Corner.sink = threads.findDeadlockedThreads();
                Corner.sink = Thread.getAllStackTraces();
                for (long id : threads.getAllThreadIds()) {
                    Corner.sink = threads.getThreadCpuTime(id);
                    Corner.sink = threads.getThreadInfo(id);
                }
                ManagementFactory.getMemoryPoolMXBeans().forEach(pool -> Corner.sink = pool.getUsage());
                sum++;
            }
            return sum;
        }, args);
    }
}
