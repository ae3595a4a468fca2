/** Five million JNI calls with primitives, and as many with references. */
public final class JniDowncall implements Harness.Case {
    static {
        System.loadLibrary("calls");
    }

    private static native int add(int left, int right);

    private native Object choose(Object other, boolean first);

    @Override
    public long iterate() {
        long sum = 0;
        for (int i = 0; i < 5_000_000; i++) {
            sum += add(i, 1);
            sum += choose("other", (i & 1) == 0) == this ? 1 : 0;
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.measure(new JniDowncall(), args);
    }
}
