/**
 * How a frame computes: values go from its local slots to the operand stack and back, a long takes two slots, and a
 * call hands its arguments to a new frame, which has {@code this} in slot 0.
 *
 * <pre>carafe inspect -cp build/examples OperandStack</pre>
 */
public class OperandStack {
    public static void main(String[] arguments) {
        int a = 1, b = 2, c = a + b;
        long scaled = new OperandStack().scale(1_000_000_000_000L, c);
        System.out.println(scaled);
    }

    long scale(long amount, int factor) {
        return amount * factor;
    }
}
