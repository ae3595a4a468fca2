import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.ValueLayout;
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.ReentrantLock;

/** Programs for harness/recording.py to record. The first argument names a method. */
public class Subjects {
    public static void main(String[] arguments) throws Exception {
        Subjects.class.getDeclaredMethod(arguments[0]).invoke(null);
    }

    static void echo() throws Exception {
        System.out.write(System.in.readAllBytes());
        System.out.flush();
        System.err.println("to standard error");
        System.exit(7);
    }

    static long mix(long value) {
        return value * 31 + 7;
    }

    static void spin() throws Exception {
        for (long value = 0, count = 1; ; count++) {
            value = mix(value);
            if (count == 3_000_000) System.out.println("ready");
            if (count % 100_000 == 0) Thread.sleep(1);
        }
    }

    static void markup() throws Exception {
        String text = "</script><!--RECORDING--><img src=x>\"\\\0\u001b[2J\ud800 \ud83c\udf77";
        Thread thread = new Thread(() -> { throw new IllegalStateException(text); }, text);
        thread.setUncaughtExceptionHandler((dead, failure) -> {});
        thread.start();
        thread.join();
    }

    static void nothing() {}

    static void controls() {
        sink = "\0\u009b\ud800 \ud83c\udf77\u00e9";
    }

    static void reals() {
        float million = 1e6f, small = 1e-5f, least = Float.MIN_VALUE, third = 1 / 3f;
        double large = 1e7, thousandth = 0.001, zero = -0.0, sum = 0.1 + 0.2, most = Double.MAX_VALUE, plain = 1234.5;
        System.out.println(million + "f " + small + "f " + least + "f " + third + "f " + large + " " + thousandth + " "
                           + zero + " " + sum + " " + most + " " + plain);
    }

    static void halt() {
        Runtime.getRuntime().halt(256 + 130);
    }

    static void runThread(Runnable task) throws Exception {
        Thread thread = new Thread(task);
        thread.start();
        thread.join();
    }

    static void failEverywhere() throws Exception {
        for (int i = 0; i < 300; i++) runThread(() -> { throw new IllegalStateException("x".repeat(200)); });
        throw new IllegalStateException();
    }

    static class Broken {
        static final int NUMBER = Integer.parseInt("none");

        public static void main(String[] arguments) {}
    }

    /** Prints the resident KiB once the budgets for threads and requests are used up, and after more threads. */
    static void threads() throws Exception {
        for (int i = 1; i <= 16_000; i++) {
            runThread(() -> {
                try {
                    for (int j = 0; j < 3; j++) Subjects.class.getClassLoader().loadClass("Subjects");
                } catch (ClassNotFoundException e) {
                    throw new AssertionError(e);
                }
            });
            if (i != 10_000 && i != 16_000) continue;
            String pages = Files.readString(Path.of("/proc/self/statm")).split(" ")[1];
            System.out.println(4 * Long.parseLong(pages));
        }
    }

    static class Box {
        int value;
    }

    static class Holder {
        static Box box = new Box();
    }

    static void store() {
        Holder.box.value = 5;
        nothing();
    }

    static void waitForWorker() throws Exception {
        runThread(() -> {
            for (int i = 0; i < 2000; i++) mix(i);
        });
    }

    static synchronized int kinds() {
        boolean flag = true;
        char letter = 'x';
        float tenth = 0.1f;
        double large = 1e100;
        {
            long gone = -1;
        }
        int reused = 300;
        nothing();
        switch (reused) { case 1, 2, 3 -> reused += 1000; case 300 -> reused += 200; default -> {} }
        switch (letter) { case 'x', 'y', 'z' -> reused++; default -> {} }
        int[][] grid = new int[2][3];
        try {
            return grid[2][0];
        } catch (ArrayIndexOutOfBoundsException expected) {
            return reused;
        }
    }

    static int descend(int depth) {
        if (depth % 40 == 0) Thread.yield();
        return depth == 0 ? 0 : 1 + descend(depth - 1);
    }

    static void recursion() throws Exception {
        Runnable task = () -> descend(300);
        for (Thread thread : List.of(Thread.ofVirtual().name("virtual").start(task), Thread.ofPlatform().name("platform").start(task)))
            thread.join();
    }

    record Node(int key, Node left, Node right) {
        static Node insert(Node node, int key) {
            if (node == null) return new Node(key, null, null);
            return key < node.key ? new Node(node.key, insert(node.left, key), node.right)
                                  : new Node(node.key, node.left, insert(node.right, key));
        }
    }

    static void busy() {
        Random random = new Random(1);
        Node root = null;
        for (int i = 0; i < 20_000; i++) root = Node.insert(root, random.nextInt());
        System.out.println(root.key);
    }

    static Object sink;

    /** Keeps replacing parts of a table, so that old regions get holes. */
    static void churn() {
        Object[] table = new Object[20_000];
        Random random = new Random(1);
        for (int i = 1; i <= 600_000; i++) {
            table[random.nextInt(table.length)] = new long[60];
            if (i % 100_000 == 0) sink = new short[1 << 20];
            if (i % 200_000 == 100_000) System.gc();
        }
    }

    /** Every second of the old arrays dies, again and again, so that each cycle finds many regions to collect. */
    static void fragment() {
        Object[] table = new Object[40_000];
        for (int round = 0; round < 40; round++) {
            for (int i = 0; i < table.length; i++)
                if (round == 0 || (i >> round % 4 & 1) == 0) table[i] = new long[120];
            System.gc();
        }
    }

    static void changeFolder() throws Throwable {
        Linker linker = Linker.nativeLinker();
        var type = FunctionDescriptor.of(ValueLayout.JAVA_INT, ValueLayout.ADDRESS);
        var chdir = linker.downcallHandle(linker.defaultLookup().findOrThrow("chdir"), type);
        System.out.println(chdir.invoke(Arena.global().allocateFrom("inner")));
    }

    /** A quarter of the bytes go to the first line, and both sizes divide a buffer's. */
    static void alternate() {
        for (int i = 0; i < 1_000_000; i++) {
            sink = new int[13];
            sink = new long[22];
        }
    }

    static void litter() {
        for (int i = 0; i < 32_000; i++) sink = new byte[32_000];
    }

    static Path ownTask() {
        try {
            return Path.of("/proc/thread-self").toRealPath();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A thread has its state a moment before its wait is timed, but sleeps only afterwards. */
    static void keepWaiting(Thread waiter, Path task, Thread.State state) throws Exception {
        while (waiter.getState() != state || !Files.readString(task.resolve("stat")).contains(") S ")) Thread.sleep(1);
        Thread.sleep(20);
    }

    static void contend() throws Exception {
        Object monitor = new StringBuilder();
        ReentrantLock lock = new ReentrantLock();
        var task = new CompletableFuture<Path>();
        Thread waiter = new Thread(() -> {
            task.complete(ownTask());
            synchronized (monitor) {
                lock.lock();
            }
        });
        lock.lock();
        synchronized (monitor) {
            waiter.start();
            keepWaiting(waiter, task.get(), Thread.State.BLOCKED);
        }
        keepWaiting(waiter, task.get(), Thread.State.WAITING);
        lock.unlock();
        waiter.join();
    }

    static class Link {
        Link next, other;
    }

    static Link start;

    static void collectYoung() {
        for (var young = new WeakReference<>(new Object()); !young.refersTo(null); ) " ".repeat(100_000);
    }

    static void build() {
        start = new Link();
        start.next = new Link();
        start.next.next = new Link();
        start.other = new Link();
    }

    /** The marker is told to wait after each object until a pause, so the stores come before it gets far. */
    static void lose() throws Exception {
        build();
        collectYoung();
        start.other = null;
        Thread collector = new Thread(System::gc);
        var young = new WeakReference<>(new Object());
        collector.start();
        while (!young.refersTo(null)) Thread.sleep(1);
        Link moved = start.next.next;
        start.next.next = null;
        start.other = moved;
        // Not collectYoung: a pause of the cycle could promote its referent, which no young pause would then free.
        while (collector.isAlive()) " ".repeat(100_000);
    }

    static class Base {
        byte small;
        long wide;
    }

    static class Derived extends Base {
        static {
            System.out.println("initialized");
        }

        Object reference;
        char letter;
    }

    static void offsets() {
        List<String> lines = new ArrayList<>();
        for (Class<?> type : List.of(Base.class, Derived.class))
            for (Field field : type.getDeclaredFields())
                lines.add(field.getName() + " " + jdk.internal.misc.Unsafe.getUnsafe().objectFieldOffset(field));
        System.out.println(String.join("\n", lines));
    }
}
