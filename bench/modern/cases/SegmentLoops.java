import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Fills and sums a shared and a confined segment in order. */
public final class SegmentLoops implements Harness.Case {
    private static final int COUNT = 16_384;

    private final MemorySegment shared = Arena.ofShared().allocate(JAVA_INT, COUNT);
    private final MemorySegment confined = Arena.ofConfined().allocate(JAVA_LONG, COUNT);

    private static int fillAndSumInts(MemorySegment segment, int seed) {
        for (int i = 0; i < COUNT; i++) {
            segment.setAtIndex(JAVA_INT, i, i ^ seed);
        }
        int sum = 0;
        for (int i = 0; i < COUNT; i++) {
            sum += segment.getAtIndex(JAVA_INT, i);
        }
        return sum;
    }

    private static long fillAndSumLongs(MemorySegment segment, int seed) {
        for (long offset = 0; offset < segment.byteSize(); offset += Long.BYTES) {
            segment.set(JAVA_LONG, offset, offset * seed);
        }
        long sum = 0;
        for (long offset = 0; offset < segment.byteSize(); offset += Long.BYTES) {
            sum += segment.get(JAVA_LONG, offset);
        }
        return sum;
    }

    @Override
    public long iterate() {
        long sum = 0;
        for (int seed = 0; seed < 1000; seed++) {
            sum += fillAndSumInts(shared, seed) + fillAndSumLongs(confined, seed);
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.measure(new SegmentLoops(), args);
    }
}
