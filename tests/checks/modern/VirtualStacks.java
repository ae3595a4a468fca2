// Stack traces, StackWalker, thread dumps and scoped values of mounted and unmounted virtual threads.
import static support.Check.*;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import module java.base;

public class VirtualStacks {
    static final ScopedValue<Integer> NUMBER = ScopedValue.newInstance();
    static volatile boolean spins = true, isSpinning;

    static final class Held {}
    static final class Wanted {}

    /** Repeats of a method are counted. */
    static List<String> summary(Stream<String> names) {
        return names.collect(Collectors.groupingBy(name -> name, LinkedHashMap::new, Collectors.counting())).entrySet().stream().map(Object::toString).toList();
    }

    static List<String> summary(StackTraceElement[] trace) { return summary(Arrays.stream(trace).map(StackTraceElement::getMethodName)); }

    static void descend(int depth, Action action) throws Throwable {
        if (depth == 0) action.run(); else descend(depth - 1, action);
    }

    static Thread holding(String name, Action action) {
        return start(Thread.ofVirtual().name(name), () -> { synchronized (sink = new Held()) { descend(60, () -> { Thread.yield(); action.run(); }); } });
    }

    static void ownStack() {
        say(summary(new Throwable().getStackTrace()));
        say(StackWalker.getInstance().<Object>walk(frames -> summary(frames.peek(_ -> churn(1)).map(StackWalker.StackFrame::getMethodName))));
    }

    static void dump(String... names) throws IOException {
        Path file = Path.of("threads.txt").toAbsolutePath();
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpThreads(file.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.TEXT_PLAIN);
        for (String name : names) {
            say(Files.readAllLines(file).stream().dropWhile(line -> !line.contains('"' + name + '"')).takeWhile(line -> !line.isBlank())
                .filter(line -> !line.trim().startsWith("at ")).map(line -> line.replaceAll("#\\d+|@\\w+| 2\\d\\d\\d-.*", "").trim()).toList());
        }
    }

    public static void main(String[] args) throws Throwable {
        holding("own", VirtualStacks::ownStack).join();

        Object wanted = new Wanted();
        Thread parked = holding("parked", () -> LockSupport.park(wanted)), blocked, spinning;
        await(() -> parked.getState() == Thread.State.WAITING);
        synchronized (wanted) {
            Thread thread = blocked = holding("blocked", () -> { synchronized (wanted) { sink = wanted; } });
            await(() -> thread.getState() == Thread.State.BLOCKED);
            spinning = holding("spinning", () -> { isSpinning = true; while (spins) continue; });
            await(() -> isSpinning);
            System.gc();
            for (Thread each : List.of(parked, blocked, spinning)) say(each.getName(), summary(each.getStackTrace()));
            dump("parked", "blocked", "spinning");
            say("carriers show it", Thread.getAllStackTraces().values().stream().anyMatch(trace -> summary(trace).contains("descend=61")));
            spins = false;
        }
        LockSupport.unpark(parked);
        for (Thread each : List.of(parked, blocked, spinning)) each.join();
        say("ended", parked.getStackTrace().length);

        var wrong = new LongAdder();
        var threads = IntStream.range(0, 100).mapToObj(i -> start(Thread.ofVirtual(), () -> ScopedValue.where(NUMBER, i).run(() -> {
            for (int k = 0; k < 1000; k++) {
                Thread.yield();
                if (NUMBER.get() != i) wrong.increment();
            }
        }))).toList();
        for (Thread each : threads) each.join();
        say("scoped", wrong.sum(), NUMBER.isBound());
    }
}
