// A thread dump names the class whose initialization a thread awaits, and locks stay with their frames
// where hidden frames are shown.
// options: -XX:+UnlockDiagnosticVMOptions -XX:+ShowHiddenFrames
import static support.Check.*;

import module java.base;
import java.lang.management.*;
import javax.management.ObjectName;

public class ThreadReports {
    static final Thread reader = new Thread(ThreadReports::read, "reader");

    static class Slow {
        static int value;
        static {
            reader.start();
            require(thrown(() -> await(() -> entryOfReader().contains("initialization monitor"))) == null, "awaited");
            List<String> lines = entryOfReader().lines().toList();
            say(lines.get(0).contains(" in Object.wait() "), lines.subList(1, 4));
        }
    }

    static void read() { sink = Slow.value; }

    static String entryOfReader() {
        String dump = (String) outcome(() -> ManagementFactory.getPlatformMBeanServer().invoke(
            new ObjectName("com.sun.management:type=DiagnosticCommand"), "threadPrint",
            new Object[] {new String[0]}, new String[] {String[].class.getName()}));
        return Stream.of(dump.split("\n\n")).filter(entry -> entry.startsWith("\"reader\"")).findAny().orElse("");
    }

    static void lockAround(Runnable action) {
        synchronized (new int[0]) { action.run(); }
    }

    static void printLockingFrames() {
        long[] ids = {Thread.currentThread().threadId()};
        for (MonitorInfo locked : ManagementFactory.getThreadMXBean().getThreadInfo(ids, true, false)[0].getLockedMonitors())
            say(locked.getClassName(), locked.getLockedStackFrame().getMethodName());
    }

    public static void main(String[] args) throws Exception {
        sink = Slow.value;
        reader.join();
        lockAround(ThreadReports::printLockingFrames);
    }
}
