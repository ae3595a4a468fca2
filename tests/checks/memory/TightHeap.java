// A heap that is nearly full: survivors that find no room, holes too small for what comes next, and large
// arrays with gaps between them that only moving them can close.
// options: -Xmx64m
import static support.Check.*;

import module java.base;

public class TightHeap {
    static byte[] block(int size) {
        byte[] block = new byte[size];
        Arrays.fill(block, (byte) size);
        return block;
    }

    static long checkAll(byte[][] blocks) {
        long sum = 0;
        for (byte[] block : blocks) {
            if (block == null) continue;
            require(block[0] == (byte) block.length && block[block.length - 1] == block[0], "contents");
            sum += block.length;
        }
        return sum;
    }

    // Phases in which nothing survives mislead the collector about those in which everything does.
    static void suddenSurvival() {
        var random = new SplittableRandom(1);
        for (int phase = 0; phase < 4; phase++) {
            byte[][] kept = new byte[44_000][];
            for (int part = 0; part < 4; part++) {
                churn(40);
                for (int i = part; i < kept.length; i += 4) kept[i] = block(1 + random.nextInt(2000));
            }
            say("survivors", checkAll(kept));
        }
    }

    static void driftingSizes() {
        byte[][] kept = new byte[200_000][];
        for (int size = 100, stride = 1; size < 100_000; size *= 4, stride *= 4) {
            for (int i = 0; i < kept.length; i++) kept[i] = i % stride == 0 ? block(size) : i % 64 == 1 ? kept[i] : null;
            say("size", size, checkAll(kept));
        }
    }

    static void largeArrays() {
        byte[][] kept = new byte[20][];
        Arrays.setAll(kept, i -> block(2_000_000 + i));
        for (int i = 0; i < kept.length; i++) if (i % 4 != 3) kept[i] = null;
        kept[0] = block(24_000_000);
        say("large", checkAll(kept));
    }

    public static void main(String[] args) {
        suddenSurvival();
        driftingSizes();
        largeArrays();
    }
}
