// sizes: 1000 10000

/** Looks for a character and a prefix and a string in that many short strings. */
public final class StringSearch {
    public static void main(String[] args) throws Exception {
        String[] words = Inputs.words(1, Corner.SIZE);
        Harness.measure(() -> {
            long sum = 0;
            for (int i = 0; i < 50; i++) {
                for (String word : words) {
                    sum += word.indexOf('e') + word.indexOf("an") + (word.startsWith("b") ? 1 : 0) + word.compareTo(words[i]);
                }
            }
            return sum;
        }, args);
    }
}
