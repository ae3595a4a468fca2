// sizes: 50 500

/** Reads the elements of a stack trace that deep. */
public final class StackTraces {
    private static long descend(int depth) {
        return depth == 0 ? new Throwable().getStackTrace()[1].getMethodName().length() : descend(depth - 1) + 1;
    }

    public static void main(String[] args) throws Exception {
        Harness.measure(Corner.repeated(100, () -> descend(Corner.SIZE)), args);
    }
}
