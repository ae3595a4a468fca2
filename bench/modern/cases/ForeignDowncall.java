import java.lang.invoke.MethodHandle;

/** Ten million foreign calls. */
public final class ForeignDowncall implements Harness.Case {
    private static final MethodHandle ADD = Calls.function("add", Calls.ADD);

    @Override
    public long iterate() {
        try {
            long sum = 0;
            for (int i = 0; i < 10_000_000; i++) {
                sum += (int) ADD.invokeExact(i, 1);
            }
            return sum;
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    public static void main(String[] args) throws Exception {
        Harness.measure(new ForeignDowncall(), args);
    }
}
