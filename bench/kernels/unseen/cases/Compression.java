import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** LZ77 with hash chains packs a text into a stream of bits, and unpacks it again. */
public final class Compression implements Harness.Case {
    private static final int WINDOW_BITS = 14, LENGTH_BITS = 5, HASH_BITS = 13;
    private static final int SHORTEST = 3, LONGEST = SHORTEST + (1 << LENGTH_BITS) - 1, MOST_TRIES = 16;

    private static final class BitWriter {
        private final ByteArrayOutputStream out = new ByteArrayOutputStream();
        private int pending, pendingCount;

        void write(int value, int count) {
            pending |= value << pendingCount;
            for (pendingCount += count; pendingCount >= 8; pendingCount -= 8) {
                out.write(pending);
                pending >>>= 8;
            }
        }

        byte[] finish() {
            write(0, 7);
            return out.toByteArray();
        }
    }

    private static final class BitReader {
        private final byte[] in;
        private int position, pending, pendingCount;

        BitReader(byte[] in) {
            this.in = in;
        }

        int read(int count) {
            for (; pendingCount < count; pendingCount += 8) pending |= (in[position++] & 0xFF) << pendingCount;
            int value = pending & (1 << count) - 1;
            pending >>>= count;
            pendingCount -= count;
            return value;
        }
    }

    private final byte[] text;

    Compression() {
        String[] words = Inputs.words(141, 2000);
        StringBuilder prose = new StringBuilder();
        for (double draw : Inputs.doubles(142, 160_000)) {
            prose.append(words[(int) (draw * draw * draw * words.length)]).append(prose.length() % 11 == 0 ? ".\n" : " ");
        }
        text = prose.toString().getBytes(StandardCharsets.UTF_8);
    }

    private static int hash(byte[] data, int at) {
        return ((data[at] << 16) + (data[at + 1] << 8) + data[at + 2]) * 0x9E3779B1 >>> 32 - HASH_BITS;
    }

    private static byte[] pack(byte[] data) {
        int[] latest = new int[1 << HASH_BITS], earlier = new int[data.length];
        Arrays.fill(latest, -1);
        BitWriter out = new BitWriter();
        for (int at = 0; at < data.length; ) {
            int bestLength = 1, bestDistance = 0, limit = Math.min(LONGEST, data.length - at);
            int candidate = limit >= SHORTEST ? latest[hash(data, at)] : -1;
            for (int tries = 0; candidate >= 0 && at - candidate < 1 << WINDOW_BITS && tries < MOST_TRIES; tries++) {
                int length = 0;
                while (length < limit && data[candidate + length] == data[at + length]) length++;
                if (length >= SHORTEST && length > bestLength) {
                    bestLength = length;
                    bestDistance = at - candidate;
                }
                candidate = earlier[candidate];
            }
            if (bestDistance == 0) {
                out.write((data[at] & 0xFF) << 1, 9);
            } else {
                out.write(bestDistance << 1 | 1, WINDOW_BITS + 1);
                out.write(bestLength - SHORTEST, LENGTH_BITS);
            }
            for (int end = at + bestLength; at < end; at++) {
                if (at + SHORTEST > data.length) continue;
                int slot = hash(data, at);
                earlier[at] = latest[slot];
                latest[slot] = at;
            }
        }
        return out.finish();
    }

    private static byte[] unpack(byte[] packed, int size) {
        BitReader in = new BitReader(packed);
        byte[] data = new byte[size];
        for (int at = 0; at < size; ) {
            if (in.read(1) == 0) {
                data[at++] = (byte) in.read(8);
            } else {
                int distance = in.read(WINDOW_BITS);
                for (int left = in.read(LENGTH_BITS) + SHORTEST; left > 0; left--, at++) data[at] = data[at - distance];
            }
        }
        return data;
    }

    @Override
    public long iterate() {
        byte[] packed = pack(text);
        if (!Arrays.equals(unpack(packed, text.length), text)) throw new AssertionError("the text has changed");
        return 31L * packed.length + Arrays.hashCode(packed);
    }

    public static void main(String[] args) throws Exception {
        Harness.measure(new Compression(), args);
    }
}
