import module java.base;

// sizes: 2000 20000

/** Asks for a class by name that many times, and now and then for one that is not there. */
public final class ClassForName {
    public static void main(String[] args) throws Exception {
        Harness.measure(() -> {
            long sum = 0;
            for (int i = 0; i < Corner.SIZE; i++) {
                try {
                    sum += Class.forName(i % 100 == 0 ? "no.Such" : "java.util.ArrayList").getModifiers();
                } catch (ClassNotFoundException e) {
                    sum++;
                }
            }
            return sum;
        }, args);
    }
}
