import module java.base;

// sizes: 5000 50000

/** Classifies the characters of that many words and numbers. */
public final class CharacterClasses {
    public static void main(String[] args) throws Exception {
        String text = Arrays.stream(Inputs.words(1, Corner.SIZE)).map(word -> word + word.hashCode()).collect(Collectors.joining(" "));
        Harness.measure(() -> {
            long sum = 0;
            for (int i = 0; i < text.length(); i++) {
                char c = text.charAt(i);
                sum += (Character.isDigit(c) ? 1 : 0) + (Character.isLetter(c) ? 2 : 0) + (Character.isWhitespace(c) ? 4 : 0);
                sum += Character.toUpperCase(c);
            }
            return sum;
        }, args);
    }
}
