import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;

/** Ten million foreign calls that leave the thread's state alone. */
public final class ForeignCritical implements Harness.Case {
    private static final MethodHandle ADD = Calls.function("add", Calls.ADD, Linker.Option.critical(false));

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
        Harness.measure(new ForeignCritical(), args);
    }
}
