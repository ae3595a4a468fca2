import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/** A million calls from C into Java through an upcall stub. */
public final class ForeignUpcall implements Harness.Case {
    private final MethodHandle repeat = Calls.function("repeat", FunctionDescriptor.of(JAVA_LONG, ADDRESS, JAVA_INT));
    private final MemorySegment add;

    private ForeignUpcall() throws ReflectiveOperationException {
        MethodHandle sum = MethodHandles.lookup().findStatic(Integer.class, "sum", Calls.ADD.toMethodType());
        add = Linker.nativeLinker().upcallStub(sum, Calls.ADD, Arena.global());
    }

    @Override
    public long iterate() {
        try {
            return (long) repeat.invokeExact(add, 1_000_000);
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    public static void main(String[] args) throws Exception {
        Harness.measure(new ForeignUpcall(), args);
    }
}
