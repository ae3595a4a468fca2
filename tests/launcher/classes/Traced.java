/** Prints how many frames lie between a lambda's body and its caller. */
public class Traced {
    public static void main(String[] arguments) {
        Runnable lambda = () -> System.out.println(new Throwable().getStackTrace().length + " " + StackWalker.getInstance().walk(frames -> frames.count()));
        lambda.run();
    }
}
