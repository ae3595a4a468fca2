// Inflater gives the same counts and bytes whether a stream reaches it whole or in pieces.
import static support.Check.*;

import module java.base;

public class Inflating {
    static final byte[] WORDS = "the quick brown fox jumps over the lazy dog ".getBytes();

    public static void main(String[] args) {
        inflate("with an unused length code", HexFormat.of().parseHex("6360180783130000"), 1000, true);
        for (int size : new int[] {0, 1, 500, 70_000, 1_500_000}) {
            byte[] plain = new byte[size];
            Random random = new Random(size);
            for (int i = 0; i < size; i++) plain[i] = WORDS[random.nextInt(9) == 0 ? random.nextInt(WORDS.length) : i % WORDS.length];
            if (size >= 4) ByteBuffer.wrap(plain).putInt(0xCAFEBABE); // class files take a way of their own
            for (int level : new int[] {Deflater.NO_COMPRESSION, Deflater.BEST_SPEED}) {
                byte[] raw = deflate(plain, level, true, null), damaged = raw.clone();
                damaged[0] |= 6;
                say("size", size, "level", level);
                inflate("exact", raw, size, true);
                inflate("roomy", raw, 2 * size + 50, true);
                inflate("tight", raw, size / 2 + 1, true);
                inflate("with a trailer", Arrays.copyOf(raw, raw.length + 8), size + 50, true);
                inflate("cut short", Arrays.copyOf(raw, raw.length - 1), size + 50, true);
                inflate("damaged", damaged, size + 50, true);
                inflate("wrapped", deflate(plain, level, false, null), size + 50, false);
                inflate("taken for wrapped", raw, size + 50, false);
                inflate("with a dictionary", deflate(plain, level, true, WORDS), size + 50, true);
            }
        }
    }

    static byte[] deflate(byte[] plain, int level, boolean isRaw, byte[] dictionary) {
        try (Deflater deflater = new Deflater(level, isRaw)) {
            if (dictionary != null) deflater.setDictionary(dictionary);
            deflater.setInput(plain);
            deflater.finish();
            byte[] packed = new byte[2 * plain.length + 100];
            return Arrays.copyOf(packed, deflater.deflate(packed));
        }
    }

    static void inflate(String label, byte[] packed, int room, boolean isRaw) {
        byte[] input = new byte[3 + packed.length];
        System.arraycopy(packed, 0, input, 3, packed.length);
        try (Inflater inflater = new Inflater(isRaw)) {
            for (int round = 0; round < 2; round++, inflater.reset()) {
                if (label.contains("dictionary")) inflater.setDictionary(WORDS);
                inflater.setInput(input, 3, packed.length);
                byte[] output = new byte[5 + room + 5];
                Arrays.fill(output, (byte) 7);
                for (int call = 0; call < 2; call++)
                    say(label, outcome(() -> inflater.inflate(output, 5, room)), Arrays.hashCode(output), inflater.finished(),
                        inflater.getRemaining(), inflater.getBytesRead(), inflater.getBytesWritten(), inflater.getAdler());
            }
        }
    }
}
