// options: -Xmx64m -XX:MaxMetaspaceSize=48m -XX:MetaspaceSize=2m
// Defines and drops far more classes than metaspace holds, some of them hot, and never asks for a collection.
// An argument gives the number of classes.
import static support.Check.*;

import module java.base;
import java.lang.management.ManagementFactory;
import support.Loader;

public class ClassChurn {
    public static class Plugin implements IntUnaryOperator {
        static final int[] STEP = {3};
        public int applyAsInt(int value) { return value < 0 ? Shared.fail() : value + STEP[0]; }
    }
    public static class Shared {
        public static int fail() { throw new IllegalStateException(); }
    }

    static final byte[] FILE = Loader.bytesOf(Plugin.class);

    static int repeat(IntUnaryOperator plugin, int times) {
        int value = 0;
        for (int i = 0; i < times; i++) value = plugin.applyAsInt(value);
        return value;
    }

    static long churn(int count) throws Throwable {
        long total = 0;
        for (int i = 0; i < count; i++) {
            Class<?> type = i % 2 == 0 ? MethodHandles.lookup().defineHiddenClass(FILE, true).lookupClass()
                                       : new Loader().define(Plugin.class.getName(), FILE);
            var plugin = (IntUnaryOperator) type.getConstructor().newInstance();
            total += repeat(plugin, i % 1001 == 0 ? 100_000 : i % 11 == 0 ? 300 : 1);
            if (i % 101 == 0) sink = java.lang.reflect.Array.newInstance(type, 1, 1);
            if (i % 203 == 0)
                total += (int) MethodHandles.lookup().findVirtual(type, "applyAsInt", MethodType.methodType(int.class, int.class))
                    .invoke(plugin, 1);
        }
        return total;
    }

    public static void main(String[] args) throws Throwable {
        int count = args.length > 0 ? Integer.parseInt(args[0]) : 60_000;
        var totals = new AtomicLong();
        inParallel(2, index -> totals.addAndGet(churn(count / 2)));
        say(totals, ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount() > count / 2);
    }
}
