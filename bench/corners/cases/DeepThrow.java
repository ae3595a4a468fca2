// sizes: 50 500

/** Throws a new exception through that many frames, and catches it. */
public final class DeepThrow {
    private static long descend(int depth) {
        if (depth == 0) {
            throw new IllegalStateException();
        }
        return descend(depth - 1) + 1;
    }

    public static void main(String[] args) throws Exception {
        Harness.measure(() -> {
            long sum = 0;
            for (int i = 0; i < 200; i++) {
                try {
                    sum += descend(Corner.SIZE);
                } catch (IllegalStateException e) {
                    sum++;
                }
            }
            return sum;
        }, args);
    }
}
