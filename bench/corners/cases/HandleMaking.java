import module java.base;

// sizes: 200 2000

/** Looks a method handle up that many times, adapts it and calls it once; every twentieth also becomes a lambda. */
public final class HandleMaking {
    private static int add(int left, int right) {
        return left + right;
    }

    public static void main(String[] args) throws Exception {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        MethodType type = MethodType.methodType(int.class, int.class, int.class);
        Harness.measure(() -> {
            long sum = 0;
            try {
                for (int i = 0; i < Corner.SIZE; i++) {
                    MethodHandle add = lookup.findStatic(HandleMaking.class, "add", type);
                    sum += (Integer) MethodHandles.insertArguments(add, 0, i).invokeWithArguments(3);
                    if (i % 20 == 0) {
                        CallSite site = LambdaMetafactory.metafactory(lookup, "applyAsInt", MethodType.methodType(IntBinaryOperator.class),
                            type, add, type);
                        sum += ((IntBinaryOperator) site.getTarget().invokeExact()).applyAsInt(i, 1);
                    }
                }
            } catch (Throwable e) {
                throw new IllegalStateException(e);
            }
            return sum;
        }, args);
    }
}
