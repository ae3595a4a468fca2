// Options, per-thread figures, collection reports and notifications.
// options: -Xmx64m -XX:+UseSerialGC -XX:MaxJavaStackTraceDepth=500
import static support.Check.*;

import module java.base;
import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.*;
import javax.management.*;
import javax.management.openmbean.CompositeData;

public class ManagementDetails {
    static final com.sun.management.ThreadMXBean threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();

    static void options() {
        var diagnostic = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        for (String name : List.of("UseCompressedOops", "ObjectAlignmentInBytes", "MaxHeapSize", "UseSerialGC", "UseG1GC", "MaxRAMPercentage", "NoSuchOption"))
            see(name, () -> diagnostic.getVMOption(name).getValue());
        say(diagnostic.getVMOption("MaxJavaStackTraceDepth").getOrigin(), diagnostic.getVMOption("NewRatio").getOrigin());
        attempt("read-only", () -> diagnostic.setVMOption("MaxHeapSize", "1"));
    }

    static void threadFigures() throws Exception {
        threads.setThreadContentionMonitoringEnabled(true);
        Object lock = new Object();
        int before = threads.getThreadCount();
        long totalBefore = threads.getTotalThreadAllocatedBytes();
        Thread worker;
        synchronized (lock) {
            worker = start(() -> { churn(8); synchronized (lock) { lock.wait(); } });
            await(() -> worker.getState() == Thread.State.BLOCKED);
            Thread.sleep(20);
            ThreadInfo blocked = threads.getThreadInfo(worker.threadId(), 1);
            say(blocked.getThreadState(), blocked.getLockOwnerName(), blocked.getBlockedCount() >= 1, blocked.getBlockedTime() >= 15, blocked.getStackTrace().length);
        }
        await(() -> worker.getState() == Thread.State.WAITING);
        long[] ids = {worker.threadId(), Long.MAX_VALUE, worker.threadId()};
        say(Arrays.stream(threads.getThreadInfo(ids)).map(i -> i == null ? null : i.getWaitedCount() + " " + i.getLockOwnerId()).toList());
        say("allocated", Arrays.stream(threads.getThreadAllocatedBytes(ids)).map(n -> n >> 20).toArray());
        say("processor time", Arrays.stream(threads.getThreadCpuTime(ids)).map(Long::signum).toArray(), threads.getThreadUserTime(worker.threadId()) >= 0);
        say("counted", threads.getThreadCount() - before, threads.getPeakThreadCount() > before, threads.getAllThreadIds().length == threads.getThreadCount());
        synchronized (lock) { lock.notify(); }
        worker.join();
        say("ended", threads.getThreadInfo(worker.threadId()), threads.getTotalThreadAllocatedBytes() - totalBefore >= 8 << 20);
    }

    static void notifications() throws Exception {
        var heard = new LinkedBlockingQueue<Notification>();
        var old = ManagementFactory.getMemoryPoolMXBeans().stream().filter(p -> p.getName().equals("Tenured Gen")).findAny().get();
        var full = (com.sun.management.GarbageCollectorMXBean) ManagementFactory.getGarbageCollectorMXBeans().stream()
            .filter(c -> c.getName().equals("MarkSweepCompact")).findAny().get();
        say(old.getMemoryManagerNames(), full.getMemoryPoolNames(), full.getLastGcInfo());
        NotificationListener listener = (notification, _) -> heard.add(notification);
        ((NotificationEmitter) full).addNotificationListener(listener, null, null);
        sink = new byte[10 << 20];
        System.gc();
        var collection = GarbageCollectionNotificationInfo.from((CompositeData) heard.take().getUserData());
        say(collection.getGcName(), collection.getGcAction(), collection.getGcCause(), collection.getGcInfo().getId(), full.getLastGcInfo().getId(),
            collection.getGcInfo().getMemoryUsageAfterGc().get(old.getName()).getUsed() >= 10 << 20, old.getCollectionUsage().getUsed() >= 10 << 20);
        ((NotificationEmitter) full).removeNotificationListener(listener);

        ((NotificationEmitter) ManagementFactory.getMemoryMXBean()).addNotificationListener(listener, null, null);
        old.setUsageThreshold(5 << 20);
        say(heard.take().getType(), old.getUsageThresholdCount());
        old.setCollectionUsageThreshold(5 << 20);
        System.gc();
        say(heard.take().getType(), old.isCollectionUsageThresholdExceeded());
    }

    static void everyAttribute() throws Exception {
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        var failures = new TreeSet<String>();
        for (ObjectName bean : server.queryNames(new ObjectName("java.lang:*"), null))
            for (MBeanAttributeInfo attribute : server.getMBeanInfo(bean).getAttributes())
                if (!attribute.getName().contains("Threshold") && thrown(() -> server.getAttribute(bean, attribute.getName())) != null)
                    failures.add(attribute.getName());
        say("unreadable", failures);
    }

    public static void main(String[] args) throws Exception {
        options();
        threadFigures();
        notifications();
        everyAttribute();
    }
}
