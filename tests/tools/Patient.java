// A program for the tools to look into. It prints "ready", then does what each line of its input says.
import com.sun.management.HotSpotDiagnosticMXBean;
import com.sun.tools.attach.VirtualMachine;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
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

    static void exhaust() {
        List<Object> hoard = new ArrayList<>();
        try {
            for (;;) hoard.add(new long[1000]);
        } catch (OutOfMemoryError expected) {
            hoard.clear();
        }
    }

    static Object perform(String[] words) throws Exception {
        switch (words[0]) {
            case "deadlock" -> deadlock();
            case "park" -> park();
            case "exhaust" -> exhaust();
            case "work" -> daemon("worker", () -> Busy.work(60));
            case "serve" -> Server.start();
            case "collect" -> System.gc();
            case "litter" -> {
                for (int i = 0; i < 77; i++) sink = new Litter();
                sink = null;
            }
            case "load" -> {
                URL[] path = {Patient.class.getProtectionDomain().getCodeSource().getLocation()};
                for (int i = 0; i < 3; i++) kept.add(new URLClassLoader("plugin", path, null).loadClass("Patient$Base"));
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
