import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Field;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** The program of harness/warm_cache.py, which edits it and steers it with properties. */
public class Shop {
    static final int FACTOR = Integer.getInteger("factor", 3);
    static final long PIN = Long.getLong("pin", 1);
    static final String PASSWORD = System.getProperty("password", "none");
    static final boolean IS_SALE = Boolean.getBoolean("sale");
    static final int ROUNDS = Integer.getInteger("rounds", 3000);

    public static void main(String[] arguments) throws Exception {
        if (Boolean.getBoolean("wait")) pause();
        Item item = Boolean.getBoolean("gift") ? new Gift() : new Item();
        if (Boolean.getBoolean("poke")) poke(item);
        long sum = 0;
        for (int i = 0; i < ROUNDS; i++) {
            if (i == ROUNDS / 2 && Boolean.getBoolean("late")) item = new Gift();
            sum += price(item, i) + secret(i) + pair(i) + taxed(i) + lateInitialization(i);
        }
        System.out.println("sum " + sum);
        System.out.println(traceOfInlinedFailure());
        System.out.println("interned first " + internsFirst());
        System.out.println("library " + library());
        for (int copy = 0; copy < 2; copy++) plugin();
        if (Boolean.getBoolean("serve")) serve();
        if (Boolean.getBoolean("halt")) Runtime.getRuntime().halt(3);
    }

    // Idles, and then does new work and needs what is in its heap again.
    static void serve() throws IOException {
        int[] numbers = IntStream.range(0, Integer.getInteger("ballast", 1)).toArray();
        int before = java.util.Arrays.hashCode(numbers);
        if (numbers.length > 1) System.gc();
        pause();
        for (int i = 0; i < 2000; i++)
            ZonedDateTime.parse("2020-02-02T10:00Z").plusDays(i).format(DateTimeFormatter.RFC_1123_DATE_TIME);
        if (ProcessHandle.current().children().findAny().isEmpty() && java.util.Arrays.hashCode(numbers) == before)
            System.out.println("no children, and the same sum");
    }

    // As tests do, early enough for HotSpot to see it. Naming the class would make javac warn, whatever it is told.
    static void poke(Item item) throws ReflectiveOperationException {
        for (int i = 0; i < 10; i++) price(item, i);
        Class<?> type = Class.forName("sun.misc.Unsafe");
        Field instance = type.getDeclaredField("theUnsafe"), flag = Shop.class.getDeclaredField("IS_SALE");
        instance.setAccessible(true);
        Object unsafe = instance.get(null);
        Object base = type.getMethod("staticFieldBase", Field.class).invoke(unsafe, flag);
        Object offset = type.getMethod("staticFieldOffset", Field.class).invoke(unsafe, flag);
        type.getMethod("putBoolean", Object.class, long.class, boolean.class).invoke(unsafe, base, offset, true);
    }

    static void pause() throws IOException {
        System.out.println("waiting");
        System.in.read();
    }

    static int price(Item item, int count) {
        return item.cost(count) * FACTOR - (IS_SALE ? item.weight : 0);
    }

    static long secret(int i) {
        return PIN * i + PASSWORD.length();
    }

    record Pair(int first, String second) {}

    // Where a branch is first taken, a removed object and a class constant must be rebuilt.
    static int pair(int i) {
        Pair pair = new Pair(i, null);
        Class<?> type = Pair.class;
        return i == Integer.getInteger("odd", -1) ? pair.toString().length() + type.getName().length() : pair.first();
    }

    static int taxed(int i) {
        return Tax.on(i);
    }

    static int lateInitialization(int i) {
        return i < Integer.getInteger("from", 0) ? 0 : new Announced().size + Announced.count;
    }

    static int element(int[] numbers, int index) {
        return numbers[index];
    }

    static int middle(int[] numbers) {
        return element(numbers, numbers.length / 2);
    }

    static String traceOfInlinedFailure() {
        try {
            for (int length = 200; ; length--) middle(new int[length]);
        } catch (IndexOutOfBoundsException e) {
            return e.getMessage() + " " + e.getStackTrace()[0] + " " + e.getStackTrace()[1];
        }
    }

    static String label(boolean isUsed) {
        return isUsed ? "not yet interned" : null;
    }

    // A literal is interned when its instruction first runs, and no sooner.
    static boolean internsFirst() {
        for (int i = 0; i < 200; i++) label(!Boolean.getBoolean("unlabelled"));
        String built = new StringBuilder("not yet ").append("interned").toString();
        return built.intern() == built;
    }

    static int library() {
        Map<String, List<Integer>> groups = new HashMap<>();
        for (int i = 0; i < 500; i++)
            groups.computeIfAbsent(String.format("%03x", i % 97), _ -> new ArrayList<>()).add(i);
        return new TreeMap<>(groups).toString().replaceAll("[0-3]+,", "").hashCode()
                + IntStream.range(0, 500).boxed().map(String::valueOf).sorted().toList().hashCode();
    }

    // The loader is asked for the same names in the same order, and is free to give other classes.
    static void plugin() throws Exception {
        List<String> asked = new ArrayList<>();
        ClassLoader loader = new ClassLoader(Shop.class.getClassLoader()) {
            @Override
            protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                asked.add(name);
                if (!name.startsWith("Plugin") && !(name.equals("Tax") && Boolean.getBoolean("own")))
                    return super.loadClass(name, resolve);
                try (InputStream file = getResourceAsStream(name + ".class")) {
                    byte[] bytes = file.readAllBytes();
                    return defineClass(name, bytes, 0, bytes.length);
                } catch (IOException e) {
                    throw new ClassNotFoundException(name, e);
                }
            }
        };
        var constructor = loader.loadClass("Plugin").getDeclaredConstructor();
        constructor.setAccessible(true);
        IntUnaryOperator plugin = (IntUnaryOperator) constructor.newInstance();
        int sum = 0, start = Integer.getInteger("from", 0);
        try {
            for (int i = 0; i < 300; i++) sum += plugin.applyAsInt(i - start);
        } catch (IllegalAccessError e) {
            sum = -1;
        }
        asked.removeIf(name -> name.startsWith("java."));
        System.out.println("plugin " + sum + " " + asked);
    }
}

class Goods {
    /* more fields */
    int weight = 2;
}

class Item extends Goods {
    int base = 5;

    int cost(int count) {
        return base + count;
    }
}

class Gift extends Item {
    @Override
    int cost(int count) {
        return 0;
    }
}

class Tax {
    static int on(int amount) {
        return amount / 5;
    }
}

class Announced {
    static int count = 7;
    int size = 1;

    static {
        System.out.println("Announced is initialized, from " + new Throwable().getStackTrace()[1]);
    }
}

class Plugin implements IntUnaryOperator {
    @Override
    public int applyAsInt(int i) {
        return i < 0 ? 0 : PluginHelper.twice(i) + (Boolean.getBoolean("taxed") ? Tax.on(i) : 0);
    }
}

class PluginHelper {
    static int twice(int i) {
        return 2 * i;
    }
}
