import module java.base;

// sizes: 4 40

/** Takes one monitor that many times over, in nested calls. */
public final class RecursiveLocks {
    private synchronized long descend(int depth) {
        return depth == 0 ? 0 : descend(depth - 1) + 1;
    }

    public static void main(String[] args) throws Exception {
        RecursiveLocks subject = new RecursiveLocks();
        Harness.measure(() -> {
            long sum = 0;
            for (int i = 0; i < 20_000; i++) {
                sum += subject.descend(Corner.SIZE);
            }
            return sum;
        }, args);
    }
}
