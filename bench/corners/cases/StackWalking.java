// sizes: 50 500

/** Walks that many frames with a StackWalker. */
public final class StackWalking {
    private static long descend(int depth) {
        if (depth > 0) {
            return descend(depth - 1) + 1;
        }
        return StackWalker.getInstance().walk(frames -> frames.filter(f -> f.getMethodName().equals("descend")).count());
    }

    public static void main(String[] args) throws Exception {
        Harness.measure(Corner.repeated(100, () -> descend(Corner.SIZE)), args);
    }
}
