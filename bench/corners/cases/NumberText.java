// sizes: 10000 100000

/** Turns that many ints and longs into text and back. */
public final class NumberText {
    public static void main(String[] args) throws Exception {
        int[] numbers = Inputs.ints(1, Corner.SIZE, 1_000_000);
        Harness.measure(() -> {
            long sum = 0;
            for (int number : numbers) {
                sum += Integer.parseInt(Integer.toString(number)) + Long.toString(-31L * number * number).length();
            }
            return sum;
        }, args);
    }
}
