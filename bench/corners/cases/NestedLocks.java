import module java.base;

// sizes: 4 40

/** Holds that many monitors at once. */
public final class NestedLocks {
    private static long descend(Object[] locks, int depth) {
        synchronized (locks[depth]) {
            return depth == locks.length - 1 ? 0 : descend(locks, depth + 1) + 1;
        }
    }

    public static void main(String[] args) throws Exception {
        Object[] locks = Stream.generate(Object::new).limit(Corner.SIZE).toArray();
        Harness.measure(() -> {
            long sum = 0;
            for (int i = 0; i < 20_000; i++) {
                sum += descend(locks, 0);
            }
            return sum;
        }, args);
    }
}
