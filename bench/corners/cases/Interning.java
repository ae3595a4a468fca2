// sizes: 20000 200000

/** Interns that many new strings, and then each again. */
public final class Interning {
    public static void main(String[] args) throws Exception {
        Harness.measure(() -> {
            long sum = 0;
            String[] kept = new String[Corner.SIZE];
            for (int i = 0; i < 2 * kept.length; i++) {
                kept[i % kept.length] = ("word" + i % kept.length).intern();
                sum += kept[i % kept.length].length();
            }
            return sum;
        }, args);
    }
}
