import module java.base;

// sizes: 1000 10000

/** Serializes a list of that many records and strings, and reads it back. */
public final class Serialization {
    private record Item(String name, long number) implements Serializable {}

    public static void main(String[] args) throws Exception {
        List<Item> items = Arrays.stream(Inputs.words(1, Corner.SIZE)).map(word -> new Item(word, word.length())).toList();
        Harness.measure(() -> {
            long sum = 0;
            var bytes = new ByteArrayOutputStream();
            try (var out = new ObjectOutputStream(bytes)) {
                out.writeObject(items);
            }
            sum += new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject().hashCode();
            return sum;
        }, args);
    }
}
