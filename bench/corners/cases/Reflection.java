import module java.base;

// sizes: 10000 100000

/** Looks a method and a field up, and uses them, that many times. */
public final class Reflection {
    int number = 3;

    int twice(int value) {
        return 2 * value;
    }

    public static void main(String[] args) throws Exception {
        Reflection subject = new Reflection();
        Harness.measure(() -> {
            long sum = 0;
            for (int i = 0; i < Corner.SIZE; i++) {
                sum += (int) Reflection.class.getDeclaredMethod("twice", int.class).invoke(subject, i);
                sum += Reflection.class.getDeclaredField("number").getInt(subject);
                Corner.sink = Reflection.class.getDeclaredConstructor().newInstance();
            }
            return sum;
        }, args);
    }
}
