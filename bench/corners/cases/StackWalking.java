import module java.base;

// sizes: 50 500

/** Walks that many frames with a StackWalker. */
public final class StackWalking {
    private static long descend(int depth) {
        return depth == 0 ? StackWalker.getInstance().walk(frames -> frames.filter(f -> f.getMethodName().equals("descend")).count()) : descend(depth - 1) + 1;
    }

    public static void main(String[] args) throws Exception {
        Harness.measure(() -> {
            long sum = 0;
            for (int i = 0; i < 100; i++) {
                sum += descend(Corner.SIZE);
            }
            return sum;
        }, args);
    }
}
