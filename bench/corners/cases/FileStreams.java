import module java.base;

// sizes: 500 5000

/** Writes and reads a file in that many small pieces, with streams. */
public final class FileStreams {
    public static void main(String[] args) throws Exception {
        byte[] piece = Inputs.bytes(1, 256);
        File file = Corner.scratchFile("pieces").toFile();
        Harness.measure(() -> {
            long sum = 0;
            try (var out = new FileOutputStream(file)) {
                for (int i = 0; i < Corner.SIZE; i++) {
                    out.write(piece);
                }
            }
            try (var in = new FileInputStream(file)) {
                while (in.read(piece) > 0) {
                    sum += piece[0];
                }
            }
            return sum;
        }, args);
    }
}
