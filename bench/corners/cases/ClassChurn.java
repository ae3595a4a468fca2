// sizes: 200 2000

/** Defines and uses that many classes in loaders of their own, and collects them. */
public final class ClassChurn {
    public static final class Subject {
        @Override
        public int hashCode() {
            return 7;
        }
    }

    public static void main(String[] args) throws Exception {
        byte[] bytes = Corner.bytesOf(Subject.class);
        Harness.measure(() -> {
            long sum = 0;
            for (int i = 0; i < Corner.SIZE; i++) {
                sum += new Corner.Definer().define(bytes).getConstructor().newInstance().hashCode();
            }
            System.gc();
            return sum;
        }, args);
    }
}
