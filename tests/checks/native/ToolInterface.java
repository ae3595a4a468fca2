// A JVMTI agent in C asks about classes, threads and the heap, and counts events.
// native: probe.c
// options: -agentpath:{folder}/libprobe.so=hello -Dprobe=given
import static support.Check.*;

import module java.base;

public class ToolInterface {
    static { System.loadLibrary("probe"); }

    static native String start();
    static native String describe(Class<?> type);
    static native String frames(Thread thread);
    static native String monitor(Object object);
    static native String refusals();
    static native String rawMonitors();
    static native void tag(Object object, long tag);
    static native String walk(Object from, Class<?> counted);
    static native String events();

    interface Sized { int UNIT = 3; }
    static class Box<T> implements Sized { static long made; int size = 7; T content; List<T> unpack(int count) { return null; } }
    static class Crate extends Box<Object> { Object[] spare = new Object[2]; }
    static class Late { static String word() { return "before"; } }
    static class Failing { static int value = 1 / Integer.parseInt("0"); }

    static void classes() {
        say(Late.word(), describe(Box.class), Box.made);
        attempt("initialize", () -> sink = Failing.value);
        for (Class<?> type : List.of(Box.class, Sized.class, Failing.class, int[][].class, Box[].class, void.class)) say(describe(type));
    }

    static void threads() throws Exception {
        Object lock = new Object();
        Thread waiter = Thread.ofPlatform().name("probed").start(() -> { synchronized (lock) { attempt("wait", lock::wait); } });
        await(() -> waiter.getState() == Thread.State.WAITING);
        Thread blocked;
        synchronized (lock) {
            synchronized (lock) {
                blocked = Thread.ofPlatform().name("probed").start(() -> { synchronized (lock) { lock.notify(); } });
                await(() -> blocked.getState() == Thread.State.BLOCKED);
                say(monitor(lock), frames(waiter), frames(null));
            }
        }
        waiter.join();
        blocked.join();
        say(frames(waiter), frames(new Thread("new")));
    }

    static void heap() throws Exception {
        Crate crate = new Crate();
        Box<String> box = new Box<>();
        crate.content = box;
        crate.spare[1] = box;
        tag(crate, 1);
        tag(box, 2);
        tag(crate.spare, 3);
        tag(Box.class, 4);
        for (int i = 0; i < 100; i++) tag(new Object(), 100);
        System.gc();
        say(walk(crate, Box.class));
        require(collectUntil(() -> events().contains("freed 100")), events());
        Reference.reachabilityFence(crate);
    }

    public static void main(String[] args) throws Exception {
        say(start(), System.getProperty("probe"));
        classes();
        threads();
        heap();
        say(refusals(), rawMonitors(), events());
    }
}
