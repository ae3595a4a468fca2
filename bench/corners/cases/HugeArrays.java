import module java.base;

// sizes: 500000 5000000

/** Allocates, fills and copies arrays of that many longs and references. */
public final class HugeArrays {
    public static void main(String[] args) throws Exception {
        Harness.measure(() -> {
            long sum = 0;
            long[] numbers = new long[Corner.SIZE];
            Arrays.fill(numbers, 3);
            Object[] objects = new Object[Corner.SIZE];
            Arrays.fill(objects, numbers);
            Corner.sink = objects.clone();
            sum += Arrays.copyOf(numbers, numbers.length + 1)[7];
            return sum;
        }, args);
    }
}
