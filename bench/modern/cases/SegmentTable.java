import static java.lang.foreign.MemoryLayout.PathElement.groupElement;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/** Counts keys in a hash table of structs outside the heap. */
public final class SegmentTable implements Harness.Case {
    private static final int CAPACITY = 1 << 14;
    private static final MemoryLayout ENTRY = MemoryLayout.structLayout(JAVA_LONG.withName("key"), JAVA_LONG.withName("count"));
    private static final VarHandle KEY = ENTRY.arrayElementVarHandle(groupElement("key"));
    private static final VarHandle COUNT = ENTRY.arrayElementVarHandle(groupElement("count"));

    private final MemorySegment table = Arena.ofShared().allocate(ENTRY, CAPACITY);

    private long count(long key) {
        for (long index = key * 0x9E3779B97F4A7C15L >>> 50; ; index = (index + 1) % CAPACITY) {
            long found = (long) KEY.get(table, 0L, index);
            if (found == key || found == 0) {
                long count = (long) COUNT.get(table, 0L, index) + 1;
                KEY.set(table, 0L, index, key);
                COUNT.set(table, 0L, index, count);
                return count;
            }
        }
    }

    @Override
    public long iterate() {
        table.fill((byte) 0);
        long sum = 0;
        for (int i = 0; i < 10_000_000; i++) {
            sum += count(1 + (i * 31 & 4095));
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.measure(new SegmentTable(), args);
    }
}
