import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.SplittableRandom;

/** Does to the heap what each argument says, for tests of the collectors' options and logs. */
public class Garbage {
    static Object kept;

    static void churn(int slots, int count) {
        Object[] table = new Object[slots];
        kept = table;
        var random = new SplittableRandom(1);
        for (int i = 0; i < count; i++) table[random.nextInt(slots)] = new byte[1000];
    }

    static long residentMebibytes() throws Exception {
        return Long.parseLong(Files.readAllLines(Path.of("/proc/self/statm")).get(0).split(" ")[1]) / 256;
    }

    static void idle() throws Exception {
        churn(200_000, 400_000);
        long busy = residentMebibytes();
        // A few survivors in every region keep a collector that does not move them from freeing any.
        Object[] table = (Object[]) kept;
        for (int i = 0; i < table.length; i++) if (i % 100 != 0) table[i] = null;
        while (residentMebibytes() > busy - 140) Thread.sleep(200);
        System.out.println("memory was given back");
    }

    // Idle but for a pause every few seconds. The intervals between idle collections double all the same.
    static void trickle() throws Exception {
        var full = ManagementFactory.getGarbageCollectorMXBeans().stream()
            .filter(bean -> bean.getName().equals("MarkSweepCompact")).findAny().orElseThrow();
        Object live = new byte[40 << 20];
        long start = System.nanoTime();
        for (int round = 0; round < 5; round++) {
            for (int i = 0; i < 10_000; i++) kept = new byte[1000];
            Thread.sleep(3500);
        }
        kept = live;
        long intervals = (1L << full.getCollectionCount()) - 2, seconds = (System.nanoTime() - start) / 1_000_000_000;
        System.out.println(intervals <= seconds ? "ever more rarely" : "too often");
    }

    // Keeps one small object in a hundred, so that each collection frees a little less than the last.
    static void leak() {
        var list = new ArrayList<Object[]>();
        try {
            for (Object[] head = null; ; list.clear()) {
                for (int i = 0; i < 100; i++) list.add(new Object[8]);
                head = new Object[] {head, list.get(0)};
            }
        } catch (OutOfMemoryError e) {
            System.out.println(e.getMessage());
        }
    }

    // Nothing survived the last young collection, so the next is tried although it has no room for all this.
    static void surprise() {
        Object old = new byte[30 << 20];
        churn(1, 100_000);
        try {
            for (Object[] head = null; ; ) head = new Object[] {head, old, new byte[1000]};
        } catch (OutOfMemoryError e) {
            System.out.println(e.getMessage());
        }
    }

    static void printCounts() {
        for (var bean : ManagementFactory.getGarbageCollectorMXBeans())
            System.out.println(bean.getName() + ": " + bean.getCollectionCount());
    }

    public static void main(String[] args) throws Exception {
        for (String action : args) {
            switch (action) {
                case "young" -> churn(500, 50_000);
                case "old" -> churn(30_000, 400_000);
                case "medium" -> kept = new byte[200_000];
                case "huge" -> kept = new byte[1 << 30];
                case "gc" -> System.gc();
                case "idle" -> idle();
                case "trickle" -> trickle();
                case "leak" -> leak();
                case "surprise" -> surprise();
                case "counts" -> printCounts();
                case "sizes" -> System.out.println(Runtime.getRuntime().totalMemory() + " " + Runtime.getRuntime().maxMemory());
                default -> throw new IllegalArgumentException(action);
            }
        }
    }
}
