// Short strings and arrays that differ in one place or none, and small matrices, which compiled code handles itself.
import static support.Check.*;

import module java.base;

public class ShortComparisons {
    static int compare(String a, String b, int offset) {
        return (a.equals(b) ? 1 : 0) + (a.startsWith(b) ? 2 : 0) + (a.endsWith(b) ? 4 : 0) + (a.regionMatches(offset, b, offset / 2, 5) ? 8 : 0)
            + (a.equals("aaaaa") ? 16 : 0) + ("aaaaaaaaaaaa".equals(b) ? 32 : 0) + (a.startsWith("aab") ? 64 : 0) + ("".equals(a) ? 128 : 0);
    }

    static int matrices(int columns) {
        int[][] kept = new int[3][columns];
        long[][] local = new long[2][2];
        String[][][] partial = new String[2][columns][];
        local[1][columns & 1] = columns;
        sink = kept;
        return (int) (local[0][0] + local[1][0] + local[1][1]) + kept[2].length + partial[1].length + (kept[0] == kept[1] ? 100 : 0);
    }

    public static void main(String[] args) {
        var random = new SplittableRandom(1);
        long hash = 0;
        for (int round = 1; round <= 200_000; round++) {
            char[] letters = "a".repeat(random.nextInt(20)).toCharArray();
            if (round % 5 == 0 && letters.length > 0) letters[0] = '\u20ac';
            String a = new String(letters);
            if (round % 3 != 0 && letters.length > 0) letters[random.nextInt(letters.length)] ^= (char) (1 << random.nextInt(8));
            String b = new String(letters, 0, round % 2 == 0 ? letters.length : random.nextInt(letters.length + 1));
            hash = hash * 31 + compare(a, b, random.nextInt(12)) + compare(b, a, round % 3);
            byte[] x = a.getBytes(), y = b.getBytes();
            int from = random.nextInt(y.length + 1);
            hash = hash * 31 + Arrays.mismatch(x, Math.min(from, x.length), x.length, y, from, y.length) + matrices(round % 6);
            if (round % 40_000 == 0) say(round, hash);
        }
        explain("negative", () -> matrices(-2));
    }
}
