import module java.base;

// sizes: 100000 1000000

/** Calls System.gc with that many entries alive. */
public final class ExplicitGc {
    public static void main(String[] args) throws Exception {
        Map<Integer, Integer> live = IntStream.range(0, Corner.SIZE).boxed().collect(Collectors.toMap(i -> i, i -> -i));
        Harness.measure(() -> {
            long sum = 0;
            System.gc();
            sum += live.size();
            return sum;
        }, args);
    }
}
