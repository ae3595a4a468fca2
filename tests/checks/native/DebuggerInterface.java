// An agent in C with a debugger's capabilities: what JDI would never let through, and what it cannot see.
// native: steering.c
// options: -agentpath:{folder}/libsteering.so
import static support.Check.*;

import module java.base;

public class DebuggerInterface {
    static { System.loadLibrary("steering"); }

    static native int setCallersLocal(int slot, Object value);
    static native int doubleWatchedField(DebuggerInterface object);
    static native int countVariables(Method method);
    static native int countDumpRequests();
    static native int watchEntries(boolean isOn);
    static native int waitRaw(long milliseconds);
    static native int stop(Thread thread, Throwable exception);

    int watched = 21;

    static void locals(CharSequence text, Number[] numbers) {
        say("refused", setCallersLocal(0, 5), setCallersLocal(1, "text"), setCallersLocal(1, new Object[1]), setCallersLocal(1, new int[1]));
        say("accepted", setCallersLocal(0, new StringBuilder("new")), setCallersLocal(1, new Long[3]), text, numbers.length);
        say("null", setCallersLocal(0, null), text);
    }

    static void withoutVariables() {}

    static void stops() throws Exception {
        var caught = new TreeSet<String>();
        for (int round = 0; round < 50; round++) {
            Thread sleeper = new Thread(() -> {
                try { Thread.sleep(Long.MAX_VALUE); } catch (Throwable e) { caught.add(e.toString()); }
            });
            sleeper.start();
            await(() -> sleeper.getState() == Thread.State.TIMED_WAITING);
            require(stop(sleeper, new Error("stopped")) == 0, "refused");
            sleeper.join();
        }
        say(caught);
    }

    static void virtualThreads() throws InterruptedException {
        watchEntries(true);
        Thread.startVirtualThread(() -> Thread.yield()).join();
        say("entries in a virtual thread", watchEntries(false) > 0);
        Thread waiting = Thread.startVirtualThread(() -> say("raw wait", waitRaw(0), Thread.interrupted()));
        waiting.interrupt();
        waiting.join();
    }

    public static void main(String[] args) throws Exception {
        locals("old", new Number[0]);
        var object = new DebuggerInterface();
        say("watched", doubleWatchedField(object), object.watched);
        stops();
        virtualThreads();
        say("variables", countVariables(DebuggerInterface.class.getDeclaredMethod("withoutVariables")));
        java.lang.management.ManagementFactory.getPlatformMBeanServer().invoke(
            new javax.management.ObjectName("com.sun.management:type=DiagnosticCommand"), "jvmtiDataDump", null, null);
        say("dumps", countDumpRequests());
    }
}
