// Asking about threads at the moment they end.
import static support.Check.*;

import module java.base;
import java.lang.management.ManagementFactory;

public class EndingThreads {
    static volatile Thread newest = Thread.currentThread();
    static volatile boolean done;

    public static void main(String[] args) throws Exception {
        var bean = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        Thread observer = start(() -> {
            long[] ids = new long[20_000];
            while (!done) {
                Thread thread = newest;
                Arrays.fill(ids, thread.threadId());
                require(Arrays.stream(bean.getThreadCpuTime(ids)).allMatch(time -> time >= -1), "processor time");
                require(Arrays.stream(bean.getThreadAllocatedBytes(ids)).allMatch(bytes -> bytes >= -1), "bytes");
                var info = bean.getThreadInfo(thread.threadId(), 4);
                require(info == null || info.getThreadId() == thread.threadId(), "identity");
                sink = thread.getStackTrace();
            }
        });
        for (int i = 0; i < 300; i++) {
            long nanos = 10_000L * i;
            (newest = start(() -> LockSupport.parkNanos(nanos))).join();
        }
        done = true;
        observer.join();
        say("all ended");
    }
}
