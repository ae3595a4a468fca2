// What monitoring tools ask beyond the heap: a threshold on metadata, pauses, and who holds a hot lock.
// options: --add-exports=java.management/sun.management=ALL-UNNAMED
// javac: --add-exports=java.management/sun.management=ALL-UNNAMED
import static support.Check.*;

import module java.base;
import java.lang.management.*;
import javax.management.*;
import javax.management.openmbean.CompositeData;

public class MonitoringTools {
    static volatile boolean stops;
    static volatile long rounds;

    static void metadataThreshold() throws Exception {
        var pool = ManagementFactory.getMemoryPoolMXBeans().stream().filter(p -> p.getName().equals("Metaspace")).findAny().get();
        var heard = new LinkedBlockingQueue<Notification>();
        ((NotificationEmitter) ManagementFactory.getMemoryMXBean()).addNotificationListener((notification, _) -> heard.add(notification), null, null);
        long threshold = pool.getUsage().getUsed() + (2 << 20);
        pool.setUsageThreshold(threshold);
        for (int i = 0; !pool.isUsageThresholdExceeded() || i % 100 != 0; i++)
            MethodHandles.lookup().defineClass(ClassFile.of().build(ClassDesc.of("Filler" + i), _ -> {}));
        System.gc();
        var crossing = MemoryNotificationInfo.from((CompositeData) heard.take().getUserData());
        say(crossing.getPoolName(), crossing.getCount(), crossing.getUsage().getUsed() >= threshold, pool.isCollectionUsageThresholdSupported());
    }

    static void spin(Object outer, Object inner) {
        synchronized (outer) {
            while (!stops) step(inner);
        }
    }

    static void step(Object inner) {
        synchronized (inner) {
            for (int i = 0; i < 100; i++) rounds++;
        }
    }

    static void hotLocks() throws Exception {
        Thread spinner = start(() -> spin("outer", 42));
        await(() -> rounds > 5_000_000);
        var places = new TreeSet<String>();
        for (int i = 0; i < 100; i++, Thread.sleep(1))
            for (var monitor : ManagementFactory.getThreadMXBean().getThreadInfo(new long[] {spinner.threadId()}, true, false)[0].getLockedMonitors())
                places.add(monitor.getClassName() + " in " + (monitor.getLockedStackDepth() < 0 ? "no frame" : monitor.getLockedStackFrame().getMethodName()));
        stops = true;
        say(places.contains("java.lang.String in spin"), places.stream().anyMatch(place -> place.endsWith("no frame")));
    }

    public static void main(String[] args) throws Exception {
        metadataThreshold();
        hotLocks();
        var runtime = sun.management.ManagementFactoryHelper.getHotspotRuntimeMBean();
        long pauses = runtime.getSafepointCount();
        System.gc();
        say(runtime.getSafepointCount() > pauses, runtime.getTotalSafepointTime() >= runtime.getSafepointSyncTime());
    }
}
