import module java.base;

// sizes: 20 200

/** Writes and reads a zip of that many entries in memory. */
public final class Zip {
    public static void main(String[] args) throws Exception {
        byte[] text = String.join(" ", Inputs.words(1, 500)).getBytes();
        Harness.measure(() -> {
            long sum = 0;
            var bytes = new ByteArrayOutputStream();
            try (var out = new ZipOutputStream(bytes)) {
                for (int i = 0; i < Corner.SIZE; i++) {
                    out.putNextEntry(new ZipEntry("entry" + i));
                    out.write(text);
                }
            }
            try (var in = new ZipInputStream(new ByteArrayInputStream(bytes.toByteArray()))) {
                while (in.getNextEntry() != null) {
                    sum += in.readAllBytes().length;
                }
            }
            return sum;
        }, args);
    }
}
