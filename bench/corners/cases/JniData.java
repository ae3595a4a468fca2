// sizes: 20 200

/** Hands C a string and an array of that length. It reads both and a field, calls back, and makes objects. */
public final class JniData {
    static {
        System.loadLibrary("jni_data");
    }

    private int total;

    private native String visit(String text, int[] numbers);

    private int scale(int value) {
        return value % 7;
    }

    public static void main(String[] args) throws Exception {
        String text = String.join(" ", Inputs.words(1, Corner.SIZE)).substring(0, Corner.SIZE);
        int[] numbers = Inputs.ints(1, Corner.SIZE, 1000);
        Harness.measure(Corner.repeated(5_000, () -> {
            JniData visitor = new JniData();
            return visitor.visit(text, numbers).length() + visitor.total;
        }), args);
    }
}
