// A JDI client debugs a second VM of the same home over loopback, with its methods compiled where they can be.
import static support.Check.*;

import module java.base;
import java.lang.reflect.Array;
import com.sun.jdi.*;
import com.sun.jdi.Field;
import com.sun.jdi.Method;
import com.sun.jdi.Value;
import com.sun.jdi.connect.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;

class Patched0 { static int rate() { Debuggee.pause(); return 1; } }
class Patched1 { static int rate() { Debuggee.pause(); return 2; } }

// `same` only moves down, while `changed` gets other instructions.
class Edited0 {
    static int changed() { int result = same(); return result + Debuggee.watched; }
    static int same() {
        Debuggee.pause();
        return Debuggee.wanted ? new Throwable().getStackTrace()[0].getLineNumber() : 0;
    }
}
class Edited1 {
    static int changed() { return -same(); }
    static int same() {
        Debuggee.pause();
        return Debuggee.wanted ? new Throwable().getStackTrace()[0].getLineNumber() : 0;
    }
}

// The debugger stops in `pause` when `wanted` is set. Each scene prints what the debugger has made of it.
class Debuggee {
    static volatile boolean wanted, spinning = true;
    static volatile long turns;
    static int watched;
    static final Object lock = new Object();
    static final Object loaded = new IllegalStateException();
    final String name;
    long balance;

    Debuggee(String name) { this.name = name; }

    static void stop() {}
    static void pause() { if (wanted) stop(); }
    static void checkpoint() { stop(); }

    static long weigh(int count, double factor, String label) {
        Debuggee account = new Debuggee(label);
        long unused = count * 3L;
        float half = count / 2f;
        pause();
        return (long) (count * factor) + account.name.length();
    }

    static int square(int n) {
        int result = n * n;
        return result;
    }

    static int twice(int n) {
        int first = square(n);
        int second = square(n + 1);
        return first + second + Array.getLength(new int[4]);
    }

    static int locked(int n) { synchronized (lock) { pause(); return n + 1; } }
    static int divide(int a, int b) { return a / b; }
    static int guarded(int b) { try { return divide(10, b); } catch (ArithmeticException e) { return -1; } }
    static void deposit(Debuggee account, int amount) { account.balance += amount; watched = amount; }
    static int fibonacci(int n) { return n < 2 || !spinning ? 1 : fibonacci(n - 1) + fibonacci(n - 2); }
    String describe(int times) { return name.repeat(times); }

    static void scene(String name, IntToLongFunction body) {
        for (int i = 1; i < 30_000; i++) body.applyAsLong(i);
        checkpoint();
        wanted = true;
        long result = body.applyAsLong(0);
        wanted = false;
        System.out.println(name + " " + result + " " + Thread.holdsLock(lock));
    }

    static void spin() {
        int limit = 7;
        for (long i = 0; limit == 7; i++) if (i == 3_000_000) turns = i;
        System.out.println("spin " + limit);
    }

    public static void main(String[] args) throws Exception {
        scene("locals", i -> weigh(i + 10, 1.5, "four"));
        scene("steps", i -> twice(i + 3));
        scene("pop", i -> locked(i + 5) * 10);
        scene("return", i -> locked(i + 5) * 10);
        scene("exception", i -> guarded(i % 100));
        Debuggee account = new Debuggee("kept");
        scene("watch", i -> { deposit(account, i == 0 ? 42 : 0); return account.balance; });
        scene("replace", i -> Patched0.rate());
        scene("edit", i -> Edited0.changed());
        scene("edited", i -> Edited0.changed());
        Thread.startVirtualThread(() -> scene("virtual", i -> { if (i % 1000 == 0) Thread.yield(); return weigh(i + 10, 1.5, "four"); })).join();
        checkpoint();
        spin();
        checkpoint();
        turns = 0;
        for (int i = 0; i < 20; i++) fibonacci(20);
        turns = 1;
        fibonacci(90);
        try { checkpoint(); Thread.sleep(Long.MAX_VALUE); } catch (IllegalStateException e) { System.out.println("stopped " + e.getMessage()); }
        Reference.reachabilityFence(account);
    }
}

public class Debugging {
    static VirtualMachine vm;
    static EventRequestManager requests;
    static ClassType debuggee;
    static ThreadReference thread;
    static EventSet events;

    @SuppressWarnings("unchecked")
    static <T extends Event> T proceed(Class<T> kind) throws InterruptedException {
        if (events != null) events.resume();
        events = vm.eventQueue().remove(60_000);
        Event event = events.eventIterator().nextEvent();
        require(kind.isInstance(event), "got " + event);
        if (event instanceof LocatableEvent located) thread = located.thread();
        return (T) event;
    }

    static Method method(String name) { return debuggee.methodsByName(name).getFirst(); }
    static <T extends EventRequest> T enabled(T request) { request.enable(); return request; }
    static String place(Location location) { return location.method().name() + ":" + location.lineNumber(); }
    static Value local(int depth, String name) throws Exception { return thread.frame(depth).getValue(thread.frame(depth).visibleVariableByName(name)); }
    static void set(int depth, String name, Value value) throws Exception { thread.frame(depth).setValue(thread.frame(depth).visibleVariableByName(name), value); }

    static void step(int depth) throws Exception {
        StepRequest request = enabled(requests.createStepRequest(thread, StepRequest.STEP_LINE, depth));
        say("step", place(proceed(StepEvent.class).location()));
        requests.deleteEventRequest(request);
    }

    static void locals() throws Exception {
        proceed(BreakpointEvent.class);
        proceed(BreakpointEvent.class);
        say(thread.isVirtual(), place(thread.frame(2).location()), local(2, "count"), local(2, "factor"), local(2, "label"), local(2, "unused"), local(2, "half"));
        // HotSpot shows and sets less of a virtual thread's deeper frames.
        if (thread.isVirtual()) for (int i = 0; i < 2; i++) step(StepRequest.STEP_OUT);
        else say(((ObjectReference) local(2, "account")).invokeMethod(thread, method("describe"), List.of(vm.mirrorOf(2)), 0));
        int depth = thread.isVirtual() ? 0 : 2;
        set(depth, "count", vm.mirrorOf(1000));
        set(depth, "account", debuggee.newInstance(thread, method("<init>"), List.of(vm.mirrorOf("a longer name")), 0));
        say(local(depth, "count"));
    }

    static void steps() throws Exception {
        proceed(BreakpointEvent.class);
        BreakpointRequest request = enabled(requests.createBreakpointRequest(method("twice").location()));
        say(place(proceed(BreakpointEvent.class).location()), local(0, "n"));
        requests.deleteEventRequest(request);
        for (int depth : new int[] {StepRequest.STEP_INTO, StepRequest.STEP_OVER, StepRequest.STEP_OUT, StepRequest.STEP_OVER, StepRequest.STEP_OVER}) step(depth);
        set(0, "second", vm.mirrorOf(100));
        MethodExitRequest exits = requests.createMethodExitRequest();
        exits.addThreadFilter(thread);
        exits.enable();
        for (int i = 0; i < 2; i++) say("exit", proceed(MethodExitEvent.class).returnValue(), thread.frame(0).location().method().name());
        requests.deleteEventRequest(exits);
    }

    static void endFrames() throws Exception {
        proceed(BreakpointEvent.class);
        proceed(BreakpointEvent.class);
        say("owns", thread.ownedMonitorsAndFrames().stream().map(MonitorInfo::stackDepth).toList(), thread.ownedMonitors().getFirst().entryCount());
        set(2, "n", vm.mirrorOf(8));
        thread.popFrames(thread.frame(2));
        say("popped", thread.frame(0).location().lineNumber(), thread.ownedMonitors().size());
        proceed(BreakpointEvent.class);
        say("again", local(2, "n"));

        proceed(BreakpointEvent.class);
        proceed(BreakpointEvent.class);
        for (int i = 0; i < 2; i++) step(StepRequest.STEP_OUT);
        thread.forceEarlyReturn(vm.mirrorOf(77));
    }

    static void exception() throws Exception {
        proceed(BreakpointEvent.class);
        ExceptionRequest request = enabled(requests.createExceptionRequest(vm.classesByName("java.lang.ArithmeticException").getFirst(), true, true));
        ExceptionEvent event = proceed(ExceptionEvent.class);
        say("thrown", place(event.location()), place(event.catchLocation()), local(0, "a"), local(1, "b"));
        requests.deleteEventRequest(request);
        set(0, "b", vm.mirrorOf(2));
        thread.popFrames(thread.frame(0));
    }

    static void watch() throws Exception {
        proceed(BreakpointEvent.class);
        List<EventRequest> watches = List.of(enabled(requests.createAccessWatchpointRequest(debuggee.fieldByName("balance"))),
            enabled(requests.createModificationWatchpointRequest(debuggee.fieldByName("balance"))),
            enabled(requests.createModificationWatchpointRequest(debuggee.fieldByName("watched"))));
        for (int i = 0; i < 4; i++) {
            WatchpointEvent event = proceed(WatchpointEvent.class);
            say("watch", event.field().name(), event.location().lineNumber(), event.valueCurrent(), event instanceof ModificationWatchpointEvent change ? change.valueToBe() : "read");
        }
        requests.deleteEventRequests(watches);
    }

    static void redefine(String name, Class<?> later) throws Exception {
        byte[] file = new String(support.Loader.bytesOf(later), StandardCharsets.ISO_8859_1).replace(later.getName(), name).getBytes(StandardCharsets.ISO_8859_1);
        vm.redefineClasses(Map.of(vm.classesByName(name).getFirst(), file));
    }

    static void replace() throws Exception {
        proceed(BreakpointEvent.class);
        proceed(BreakpointEvent.class);
        redefine("Patched0", Patched1.class);
        say("obsolete", thread.frame(2).location().method().isObsolete());
        thread.popFrames(thread.frame(2));
        proceed(BreakpointEvent.class);
        say("obsolete", thread.frame(2).location().method().isObsolete());
    }

    // Frames that are under way still stop at breakpoints if their lines have only moved, and at watches in any case.
    static void edit() throws Exception {
        proceed(BreakpointEvent.class);
        proceed(BreakpointEvent.class);
        redefine("Edited0", Edited1.class);
        Location moved = thread.frame(2).location();
        say("edited", moved.method().isObsolete(), place(moved), thread.frame(3).location().method().isObsolete());
        List<EventRequest> stops = List.of(enabled(requests.createBreakpointRequest(moved.method().allLineLocations().get(1))),
            enabled(requests.createAccessWatchpointRequest(debuggee.fieldByName("watched"))));
        say("moved", place(proceed(BreakpointEvent.class).location()));
        say("watched in obsolete code", proceed(AccessWatchpointEvent.class).location().method().isObsolete());
        requests.deleteEventRequests(stops);
        proceed(BreakpointEvent.class);
        proceed(BreakpointEvent.class);
    }

    static void suspendAt(long turns, int frames) throws Exception {
        proceed(BreakpointEvent.class);
        events.resume();
        events = null;
        while (((LongValue) debuggee.getValue(debuggee.fieldByName("turns"))).value() != turns) Thread.sleep(5);
        for (thread.suspend(); thread.frameCount() < frames; thread.suspend()) thread.resume();
    }

    static void running() throws Exception {
        suspendAt(3_000_000, 2);
        say("suspended in", thread.frame(0).location().method().name(), local(0, "limit"));
        set(0, "limit", vm.mirrorOf(8));
        thread.resume();

        suspendAt(1, 20);
        say("suspended in", thread.frame(0).location().method().name(), local(thread.frameCount() - 2, "n"));
        debuggee.setValue(debuggee.fieldByName("spinning"), vm.mirrorOf(false));
        thread.resume();

        proceed(BreakpointEvent.class);
        ObjectReference account = (ObjectReference) local(2, "account");
        say("instances", debuggee.instances(0).contains(account), ((ObjectReference) debuggee.getValue(debuggee.fieldByName("lock"))).referringObjects(0).contains(debuggee.classObject()));
        ClassType error = (ClassType) vm.classesByName("java.lang.IllegalStateException").getFirst();
        ObjectReference stop = error.newInstance(thread, error.concreteMethodByName("<init>", "(Ljava/lang/String;)V"), List.of(vm.mirrorOf("asleep")), 0);
        stop.disableCollection();
        events.resume();
        events = null;
        while (thread.status() != ThreadReference.THREAD_STATUS_SLEEPING) Thread.sleep(5);
        thread.stop(stop);
    }

    public static void main(String[] args) throws Exception {
        ListeningConnector connector = Bootstrap.virtualMachineManager().listeningConnectors().stream().filter(each -> each.name().endsWith("SocketListen")).findFirst().get();
        Map<String, Connector.Argument> arguments = connector.defaultArguments();
        arguments.get("localAddress").setValue("127.0.0.1");
        arguments.get("timeout").setValue("60000");
        String address = connector.startListening(arguments);
        List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java", "-Xbatch"));
        command.addAll(java.lang.management.ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(List.of("-agentlib:jdwp=transport=dt_socket,address=127.0.0.1" + address.substring(address.lastIndexOf(':')), "-cp", System.getProperty("java.class.path"), "Debuggee"));
        Process process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
        try {
            vm = connector.accept(arguments);
            requests = vm.eventRequestManager();
            proceed(VMStartEvent.class);
            say("at start", vm.classesByName("java.lang.Exception").size(), vm.allModules().stream().filter(module -> module.name() == null).count());
            ClassPrepareRequest preparation = requests.createClassPrepareRequest();
            preparation.addClassFilter("Debuggee");
            preparation.enable();
            debuggee = (ClassType) proceed(ClassPrepareEvent.class).referenceType();
            requests.createBreakpointRequest(method("stop").location()).enable();
            locals();
            steps();
            endFrames();
            exception();
            watch();
            replace();
            edit();
            locals();
            running();
            proceed(VMDeathEvent.class);
            say(process.inputReader().lines().toList(), process.waitFor());
        } finally {
            process.destroyForcibly();
        }
    }
}
