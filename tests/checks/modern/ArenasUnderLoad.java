// Closing a shared arena stops the hot loops that use it before its memory is unmapped.
// options: -Xbatch
import static java.lang.foreign.ValueLayout.*;
import static support.Check.*;

import module java.base;

public class ArenasUnderLoad {
    // So large that the C library unmaps it when it is freed.
    static final long SIZE = 40 << 20;

    static int sum(MemorySegment segment, int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) sum += segment.getAtIndex(JAVA_INT, i);
        return sum;
    }

    static void use(MemorySegment segment, int how) {
        switch (how) {
            case 0 -> { while (true) sink = sum(segment, 100_000); }
            case 1 -> { for (int i = 0; ; i++) segment.set(JAVA_BYTE, i & 0xFFFF, (byte) i); }
            case 2 -> { while (segment.get(JAVA_LONG, 1 << 20) == 0) continue; }
            default -> { while (true) MemorySegment.copy(segment, 0, segment, 1 << 17, 1 << 16); }
        }
    }

    public static void main(String[] args) throws Throwable {
        var outcomes = new ConcurrentSkipListSet<String>();
        for (int round = 0; round < 12; round++) {
            Arena arena = Arena.ofShared();
            MemorySegment segment = arena.allocate(SIZE);
            int how = round % 4;
            Thread.Builder builder = round < 8 ? Thread.ofPlatform() : Thread.ofVirtual();
            Thread user = start(builder, () -> outcomes.add(how + " " + thrown(() -> use(segment, how)).getClass()));
            Thread.sleep(60);
            arena.close();
            user.join();
        }
        say(outcomes);
    }
}
