import module java.base;

// sizes: 20000 200000

/** Puts that many new objects into an IdentityHashMap. */
public final class IdentityHashes {
    public static void main(String[] args) throws Exception {
        Harness.measure(() -> {
            long sum = 0;
            Map<Object, Object> map = new IdentityHashMap<>();
            for (int i = 0; i < Corner.SIZE; i++) {
                map.put(new Object(), map);
            }
            sum += map.size();
            return sum;
        }, args);
    }
}
