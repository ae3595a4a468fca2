import module java.base;

// sizes: 20 200

/** In a new arena each time, has the C library measure a string and sort that many ints with a Java comparison. */
public final class ForeignData {
    private static final Linker LINKER = Linker.nativeLinker();
    private static final MethodHandle STRLEN = link("strlen", FunctionDescriptor.of(ValueLayout.JAVA_LONG, ValueLayout.ADDRESS));
    private static final MethodHandle QSORT = link("qsort",
        FunctionDescriptor.ofVoid(ValueLayout.ADDRESS, ValueLayout.JAVA_LONG, ValueLayout.JAVA_LONG, ValueLayout.ADDRESS));

    private static MethodHandle link(String name, FunctionDescriptor descriptor) {
        return LINKER.downcallHandle(LINKER.defaultLookup().findOrThrow(name), descriptor);
    }

    private static int compare(MemorySegment left, MemorySegment right) {
        return Integer.compare(left.get(ValueLayout.JAVA_INT, 0), right.get(ValueLayout.JAVA_INT, 0));
    }

    public static void main(String[] args) throws Exception {
        String text = String.join(" ", Inputs.words(1, Corner.SIZE));
        int[] numbers = Inputs.ints(1, Corner.SIZE, 1000);
        AddressLayout pointer = ValueLayout.ADDRESS.withTargetLayout(ValueLayout.JAVA_INT);
        FunctionDescriptor comparing = FunctionDescriptor.of(ValueLayout.JAVA_INT, pointer, pointer);
        MethodHandle compare = MethodHandles.lookup().findStatic(ForeignData.class, "compare", comparing.toMethodType());
        Harness.measure(Corner.repeated(100, () -> {
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment array = arena.allocateFrom(ValueLayout.JAVA_INT, numbers);
                QSORT.invokeExact(array, (long) numbers.length, 4L, LINKER.upcallStub(compare, comparing, arena));
                return (long) STRLEN.invokeExact(arena.allocateFrom(text)) + array.get(ValueLayout.JAVA_INT, 0);
            } catch (Throwable e) {
                throw new IllegalStateException(e);
            }
        }), args);
    }
}
