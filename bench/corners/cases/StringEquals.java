import module java.base;

// sizes: 1000 10000

/** Compares that many short strings with equal and unequal ones. */
public final class StringEquals {
    public static void main(String[] args) throws Exception {
        String[] words = Inputs.words(1, Corner.SIZE);
        String[] copies = Arrays.stream(words).map(word -> new String(word.toCharArray())).toArray(String[]::new);
        Harness.measure(() -> {
            long sum = 0;
            for (int i = 0; i < 50; i++) {
                for (int j = 0; j < words.length; j++) {
                    sum += words[j].equals(copies[j]) ? 1 : 0;
                    sum += words[j].equals(copies[words.length - 1 - j]) ? 2 : 0;
                }
            }
            return sum;
        }, args);
    }
}
