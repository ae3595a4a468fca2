import module java.base;

// sizes: 50 500

/** Reads the elements of a stack trace that deep. */
public final class StackTraces {
    private static long descend(int depth) {
        return depth == 0 ? new Throwable().getStackTrace()[1].getMethodName().length() : descend(depth - 1) + 1;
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
