// java Scaling CASE SIZE does one job of that size, and prints its nanoseconds and a checksum.
import module java.base;
import java.lang.management.ManagementFactory;

public class Scaling {
    static final class Definer extends ClassLoader {
        Class<?> define(byte[] file) { return defineClass(null, file, 0, file.length); }
    }

    /** Makes class files that implement IntSupplier, by writing digits into the name of one. */
    static final class Files {
        static final String NAME = "p0000/C0000000";
        final byte[] file = ClassFile.of().build(ClassDesc.ofInternalName(NAME), type -> type
            .withInterfaceSymbols(IntSupplier.class.describeConstable().get())
            .withMethodBody("<init>", ConstantDescs.MTD_void, ClassFile.ACC_PUBLIC,
                code -> code.aload(0).invokespecial(ConstantDescs.CD_Object, "<init>", ConstantDescs.MTD_void).return_())
            .withMethodBody("getAsInt", MethodTypeDesc.of(ConstantDescs.CD_int), ClassFile.ACC_PUBLIC, code -> code.iconst_1().ireturn()));
        final int nameAt = new String(file, StandardCharsets.ISO_8859_1).indexOf(NAME);

        void write(int end, int digits, int number) {
            for (int i = 1; i <= digits; i++, number /= 10) file[nameAt + end - i] = (byte) ('0' + number % 10);
        }

        byte[] numbered(int number) {
            write(NAME.indexOf('/'), 4, number / 20);
            write(NAME.length(), 7, number);
            return file;
        }
    }

    static long classes(int count, Supplier<Definer> loaders) throws Exception {
        var files = new Files();
        var instances = new ArrayList<IntSupplier>();
        for (int i = 0; i < count; i++) instances.add((IntSupplier) loaders.get().define(files.numbered(i)).getConstructor().newInstance());
        long sum = 0;
        for (int round = 0; round < 10; round++)
            for (IntSupplier instance : instances) sum += instance.getAsInt();
        System.gc();
        instances.clear();
        System.gc();
        return sum;
    }

    /** All the threads wait on one monitor while each is asked about, and then all end. */
    static long threads(int count, ToLongFunction<Thread> question) throws Exception {
        var gate = new Object() { boolean isOpen; };
        var arrived = new CountDownLatch(count);
        var threads = new ArrayList<Thread>();
        for (int i = 0; i < count; i++) threads.add(Thread.ofPlatform().start(() -> {
            synchronized (gate) {
                arrived.countDown();
                try {
                    while (!gate.isOpen) gate.wait();
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
            }
        }));
        arrived.await();
        System.gc();
        long sum = threads.stream().mapToLong(question).sum();
        synchronized (gate) {
            gate.isOpen = true;
            gate.notifyAll();
        }
        for (Thread thread : threads) thread.join();
        return sum;
    }

    static long askTheBean(Thread thread) {
        var bean = ManagementFactory.getThreadMXBean();
        return bean.getThreadInfo(thread.threadId()).getThreadName().length() + Long.signum(bean.getThreadCpuTime(thread.threadId()));
    }

    static long strings(int count, int kept) {
        String[] strings = new String[kept];
        for (int i = 0; i < count; i++) strings[i % kept] = ("string " + i).intern();
        long sum = 0;
        for (int i = count - kept; i < count; i++) sum += ("string " + i).intern() == strings[i % kept] ? 1 : 0;
        return sum;
    }

    public static void main(String[] args) throws Exception {
        int size = Integer.parseInt(args[1]);
        var loader = new Definer();
        long start = System.nanoTime();
        long checksum = switch (args[0]) {
            case "classes" -> classes(size, () -> loader);
            case "loaders" -> classes(size, Definer::new);
            case "threads" -> threads(size, thread -> 1);
            case "stack-traces" -> threads(size, thread -> Integer.signum(thread.getStackTrace().length));
            case "thread-bean" -> threads(size, Scaling::askTheBean);
            case "strings" -> strings(size, size);
            case "dropped-strings" -> strings(size, 1000);
            default -> throw new IllegalArgumentException(args[0]);
        };
        System.out.println("result " + (System.nanoTime() - start) + " " + checksum);
    }
}
