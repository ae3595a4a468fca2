// Loops over segments and buffers that invite vectorization and moved checks: overlaps, strides, long counters.
// options: --enable-native-access=ALL-UNNAMED
import static java.lang.foreign.ValueLayout.*;
import static support.Check.*;

import module java.base;

public class SegmentVectors {
    static final OfInt INT = JAVA_INT_UNALIGNED;

    static void scale(MemorySegment to, MemorySegment from, int n) { for (int i = 0; i < n; i++) to.setAtIndex(INT, i, from.getAtIndex(INT, i) * 3 + i); }
    static void widen(MemorySegment to, MemorySegment from, long n) { for (long i = 0; i < n; i++) to.setAtIndex(INT, i, from.get(JAVA_BYTE, i) + 1); }
    static void narrow(MemorySegment to, MemorySegment from, int n) { for (int i = 0; i < n; i++) to.set(JAVA_BYTE, i, (byte) (from.getAtIndex(INT, i) >> 3)); }
    static void bytes(MemorySegment s, long to, long from, int n) { for (int i = 0; i < n; i++) s.set(JAVA_BYTE, to + i, (byte) (s.get(JAVA_BYTE, from + i) ^ 85)); }
    static void products(MemorySegment s, long start, long end, long seed) { for (long at = start; at < end; at += 8) s.set(JAVA_LONG, at, s.get(JAVA_LONG, at) * seed + at); }
    static long sum(MemorySegment s, int start, int last) { long sum = 0; for (int i = start; i <= last; i++) sum += s.get(JAVA_INT, i * 4); return sum; }
    static void floats(ByteBuffer b, int start, int end) { for (int at = start; at < end; at += 4) b.putInt(at, Float.floatToRawIntBits(b.getInt(at) * 0.5f)); }
    static void shadow(int[] array, MemorySegment view, int n) { for (int i = 0; i < n; i++) view.setAtIndex(INT, i, array[i] + 7); }
    static int twoCounters(int[] to, int[] from, int j, int n) { int k = 5; for (int i = 0; i < n; i++, k -= 3) to[j++] = from[i] + k; return j + k; }
    static long far(long start, long end, long[] to) { int j = 0; for (long i = start; i < end; i += 2) to[j++] = i; return j; }

    static int total(MemorySegment s) { int sum = 0; for (long i = 0; i < s.byteSize() / 4; i++) { sum += s.getAtIndex(JAVA_INT, i); s.setAtIndex(JAVA_INT, i, 1); } return sum; }

    static void truncatedFile() throws IOException {
        Path path = Files.createTempFile("mapped", null);
        try (var file = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE); var arena = Arena.ofConfined()) {
            MemorySegment mapped = file.map(FileChannel.MapMode.READ_WRITE, 0, 16_384, arena);
            long sum = 0;
            for (int i = 0; i < 20_000; i++) sum += total(mapped);
            file.truncate(4096);
            // HotSpot throws some time after the access.
            attempt("truncated after " + sum, () -> { while (true) { total(mapped); Thread.sleep(1); } });
        }
    }

    public static void main(String[] args) throws IOException {
        truncatedFile();
        var random = new SplittableRandom(1);
        MemorySegment memory = Arena.ofAuto().allocate(1024, 8);
        ByteBuffer direct = memory.asByteBuffer().order(ByteOrder.nativeOrder());
        long offset = 5L << 30;
        MemorySegment huge = MemorySegment.ofAddress(memory.address() - offset).reinterpret(offset + memory.byteSize());
        int[] ints = new int[256];
        long[] longs = new long[128];
        long hash = 0;
        for (int round = 1; round <= 40_000; round++) {
            // Only the last rounds fail checks.
            boolean wild = round > 36_000 && round % 7 == 0;
            int n = random.nextInt(wild ? 300 : 100), a = random.nextInt(round % 2 == 0 ? 40 : 500), b = random.nextInt(round % 2 == 0 ? 40 : 500);
            long seed = random.nextLong(), edge = round % 3 == 0 ? Long.MAX_VALUE - 300 : round % 3 == 1 ? Long.MIN_VALUE : -50;
            try {
                scale(memory.asSlice(a), memory.asSlice(b), n);
                widen(memory.asSlice(b), memory.asSlice(a), n);
                products(memory, wild ? a : a & -8, a + 4L * n, seed);
                products(huge, offset + (b & -8), offset + b + 4L * n, seed);
                narrow(memory.asSlice(a), memory.asSlice(b), n);
                bytes(memory, wild && a % 5 == 0 ? seed : a, b, n);
                hash = hash * 31 + sum(memory, wild ? (1 << 30) + a / 4 : a / 4, (wild ? 1 << 30 : 0) + a / 4 + n - 1);
                floats(direct, a, a + 4 * n - b % 4);
                shadow(ints, MemorySegment.ofArray(ints).asSlice(a), n);
                hash += twoCounters(ints, ints, a / 4, n);
                hash += far(edge, round % 11 == 0 ? Long.MIN_VALUE : edge + n, longs);
            } catch (IndexOutOfBoundsException | IllegalArgumentException e) {
                hash += e instanceof IllegalArgumentException ? 1 : 2;
            }
            hash = hash * 31 + direct.hashCode() + Arrays.hashCode(ints) + Arrays.hashCode(longs);
            if (round % 4_000 == 0) say(round, hash);
        }
    }
}
