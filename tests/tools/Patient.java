// A program for the tools to look into. It prints "ready", then does what each line of its input says.
import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.tools.attach.VirtualMachine;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Phaser;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import javax.management.ObjectName;

public class Patient {
    static class Base {
        short small = -2;
        double fraction = 0.5;
    }

    static class Sample extends Base {
        final int number;
        final String name;
        long large = 1L << 40;
        char letter = 'é';

        Sample(int number) {
            this.number = number;
            name = "sample " + number;
        }
    }

    static class Litter {}
    static class InFrame {}
    static class InParkedFrame {}

    static final Sample[] samples = new Sample[1234];
    static final long[] longs = new long[300_000];
    static final List<Object> kept = new ArrayList<>();
    static volatile Object sink;

    static void daemon(String name, Runnable task) {
        Thread.ofPlatform().name(name).daemon().start(task);
    }

    static void deadlock() throws InterruptedException {
        Object monitor = new StringBuilder();
        ReentrantLock lock = new ReentrantLock();
        Phaser both = new Phaser(2);
        daemon("left", () -> {
            synchronized (monitor) {
                both.arriveAndAwaitAdvance();
                lock.lock();
            }
        });
        daemon("right", () -> {
            lock.lock();
            both.arriveAndAwaitAdvance();
            synchronized (monitor) {}
        });
        while (ManagementFactory.getThreadMXBean().findDeadlockedThreads() == null) Thread.sleep(5);
    }

    static void park() throws InterruptedException {
        Thread parked = Thread.ofVirtual().name("parked").start(() -> {
            Object held = new InParkedFrame();
            LockSupport.park();
            sink = held;
        });
        kept.add(parked);
        while (parked.getState() != Thread.State.WAITING) Thread.sleep(5);
    }

    // A class's initializer keeps the thread on its carrier.
    static class Pinning {
        static {
            synchronized (new InFrame()) {
                for (sink = Pinning.class; sink != null;) LockSupport.park();
            }
        }
    }

    static void pin() throws InterruptedException {
        Thread pinned = Thread.startVirtualThread(() -> new Pinning());
        while (sink != Pinning.class || pinned.getState() != Thread.State.WAITING) Thread.sleep(5);
    }

    static void exhaust() {
        List<Object> hoard = new ArrayList<>();
        try {
            for (;;) hoard.add(new long[1000]);
        } catch (OutOfMemoryError expected) {
            hoard.clear();
        }
    }

    // Keeps the heap full until the next byte of input, and so must not allocate meanwhile.
    static void choke() throws IOException {
        byte[] notice = "full\n".getBytes();
        FileOutputStream out = new FileOutputStream(FileDescriptor.out);
        out.write(notice, 0, 0);
        System.in.available();
        Reference.reachabilityFence(null);
        Object[] chain = null;
        for (int size = 1 << 16; size > 0; size /= 16) {
            try {
                for (;;) {
                    Object[] link = new Object[size];
                    link[0] = chain;
                    chain = link;
                }
            } catch (OutOfMemoryError expected) {}
        }
        out.write(notice, 0, notice.length);
        System.in.read();
        Reference.reachabilityFence(chain);
    }

    // Garbage of every age and size, and classes that come and go.
    static void churn() {
        Object[] recent = new Object[20_000];
        for (int i = 0;; i++) {
            recent[i * 7919 & 0x3FFF] = i % 5000 == 0 ? new int[200_000] : new byte[Math.floorMod(i, 900)];
            if (i % 500 != 0) continue;
            try {
                var constructor = plugin().getDeclaredConstructor();
                constructor.setAccessible(true);
                recent[0x4000 + Math.floorMod(i / 500, 200)] = constructor.newInstance();
            } catch (ReflectiveOperationException failure) {
                throw new AssertionError(failure);
            }
        }
    }

    static Class<?> plugin() throws ClassNotFoundException {
        URL[] path = {Patient.class.getProtectionDomain().getCodeSource().getLocation()};
        return new URLClassLoader("plugin", path, null).loadClass("Patient$Base");
    }

    static Object perform(String[] words) throws Exception {
        switch (words[0]) {
            case "deadlock" -> deadlock();
            case "park" -> park();
            case "pin" -> pin();
            case "exhaust" -> exhaust();
            case "work" -> daemon("worker", () -> Busy.work(60));
            case "serve" -> Server.start();
            case "choke" -> choke();
            case "churn" -> daemon("churn", Patient::churn);
            case "collect" -> System.gc();
            case "litter" -> {
                for (int i = 0; i < 77; i++) sink = new Litter();
                sink = null;
            }
            case "load" -> {
                for (int i = 0; i < 3; i++) kept.add(plugin());
            }
            case "attach" -> {
                VirtualMachine self = VirtualMachine.attach("" + ProcessHandle.current().pid());
                self.loadAgent(words[1], words[2]);
                self.detach();
            }
            case "dump" -> diagnostics().dumpHeap(words[1], true);
            case "option" -> {
                diagnostics().setVMOption(words[1], words[2]);
                return diagnostics().getVMOption(words[1]);
            }
            case "bean" -> {
                return ManagementFactory.getPlatformMBeanServer().invoke(
                    new ObjectName("com.sun.management:type=DiagnosticCommand"), words[1],
                    new Object[] {words[2].split(",")}, new String[] {String[].class.getName()});
            }
            default -> {}
        }
        return "done";
    }

    static HotSpotDiagnosticMXBean diagnostics() {
        return ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
    }

    public static void main(String[] arguments) throws Exception {
        for (int i = 0; i < samples.length; i++) samples[i] = new Sample(i);
        for (int i = 0; i < longs.length; i++) longs[i] = i * 0x100000001L;
        Object local = new InFrame();
        System.out.println("ready");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null;) {
            try {
                System.out.println(perform(line.split(" ")));
            } catch (Exception failure) {
                System.out.println(failure);
            }
            System.out.println("ready");
        }
        sink = local;
        System.exit(0);
    }
}
