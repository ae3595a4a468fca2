/**
 * Each call adds a frame, until the thread's stack is used up. The error then drops frames until one has a handler.
 *
 * <pre>carafe inspect -Xss200k -cp build/examples StackOverflow</pre>
 */
public class StackOverflow {
    static int deepest;

    static void descend(int depth) {
        deepest = depth;
        descend(depth + 1);
    }

    public static void main(String[] arguments) {
        try {
            descend(1);
        } catch (StackOverflowError error) {
            System.out.println("the stack held more than 100 frames: " + (deepest > 100));
        }
    }
}
