// options: -Xbatch
// Searches in strings around the length of a vector, which never find what lies beyond their range.
import static support.Check.*;

import module java.base;

public class ShortSearches {
    static String random(SplittableRandom random, String alphabet, int length) {
        var text = new StringBuilder();
        for (int i = 0; i < length; i++) text.append(alphabet.charAt(random.nextInt(alphabet.length())));
        return text.toString();
    }

    static long search(String text, String pattern, int wanted, int from, int to) {
        return text.indexOf(wanted) + 40L * text.indexOf(wanted, from, to) + 1600L * text.indexOf(pattern)
            + 64_000L * text.indexOf(pattern, from, to) + 2_560_000L * text.indexOf(pattern, from - 1) + 7L * text.compareTo(pattern);
    }

    // The compiler knows the lengths of these.
    static long searchLiterals(String text, int from, int to) {
        return text.indexOf("a") + 40L * text.indexOf("\u00e9", from - 1) + 1600L * text.indexOf("\0", from, to) + 64_000L * text.indexOf("ab")
            + 2_560_000L * text.indexOf("a\0", from, to) + 7L * text.indexOf("b\u00e9", from + 1) + (text.startsWith("a\0", from) ? 3 : 0);
    }

    public static void main(String[] args) {
        // Zero is what follows a string; the bytes of the wide letters are also those of their neighbours.
        String[] alphabets = {"a\0", "aaaaaaab", "ab\u00e9", "a\u6100\u6161\0", "\u0101\u0101\u0101\u0102"};
        var random = new SplittableRandom(1);
        long hash = 0;
        for (int round = 1; round <= 100_000; round++) {
            String alphabet = alphabets[round % alphabets.length], text = random(random, alphabet, random.nextInt(38));
            int from = random.nextInt(text.length() + 1), to = random.nextInt(from, text.length() + 1);
            String pattern = switch (round % 3) {
                case 0 -> random(random, alphabet, random.nextInt(5));
                case 1 -> text.substring(from, to);
                default -> text.substring(from) + '\0';
            };
            hash = hash * 31 + search(text, pattern, random(random, alphabets[random.nextInt(alphabets.length)], 1).charAt(0), from, to);
            hash = hash * 31 + searchLiterals(text, from, to);
            if (round % 20_000 == 0) say(round, hash);
        }
    }
}
