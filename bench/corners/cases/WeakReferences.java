import module java.base;

// sizes: 20000 200000

/** Makes that many weak references, collects their objects, and waits for each on a queue. */
public final class WeakReferences {
    public static void main(String[] args) throws Exception {
        Harness.measure(() -> {
            long sum = 0;
            ReferenceQueue<Object> queue = new ReferenceQueue<>();
            List<Reference<Object>> references = new ArrayList<>();
            for (int i = 0; i < Corner.SIZE; i++) {
                references.add(new WeakReference<>(new Object(), queue));
            }
            System.gc();
            for (int i = 0; i < references.size(); i++) {
                sum += queue.remove().refersTo(null) ? 1 : 0;
            }
            return sum;
        }, args);
    }
}
