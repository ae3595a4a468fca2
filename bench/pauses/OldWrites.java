import java.util.SplittableRandom;

/**
 * Fills the old generation with as many MiB as the argument says, and then allocates at a steady rate while it
 * stores young objects into random old ones. The young pauses after the explicit collection should not depend
 * on the argument.
 */
public final class OldWrites {
    private static final int ALLOCATIONS = 20_000_000;
    private static final int ALLOCATIONS_PER_WRITE = 16;

    static final class Entry {
        final byte[] body = new byte[992];
        Object note;
    }

    static Object sink;

    public static void main(String[] args) {
        Entry[] entries = new Entry[Integer.parseInt(args[0]) * 1024];
        java.util.Arrays.setAll(entries, index -> new Entry());
        System.gc();
        var random = new SplittableRandom(1);
        for (int i = 0; i < ALLOCATIONS; i++) {
            sink = new byte[100];
            if (i % ALLOCATIONS_PER_WRITE == 0) entries[random.nextInt(entries.length)].note = new int[] {i};
        }
    }
}
