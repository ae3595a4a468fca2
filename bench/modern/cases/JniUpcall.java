/** Half a million calls from C into Java through JNI. */
public final class JniUpcall implements Harness.Case {
    static {
        System.loadLibrary("calls");
    }

    private static native long repeat(int count);

    private static int add(int left, int right) {
        return left + right;
    }

    @Override
    public long iterate() {
        return repeat(500_000);
    }

    public static void main(String[] args) throws Exception {
        Harness.measure(new JniUpcall(), args);
    }
}
