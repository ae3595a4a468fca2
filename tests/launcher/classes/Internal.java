/** Links to a class that java.base does not export. */
public class Internal {
    public static void main(String[] arguments) {
        try {
            System.out.println(jdk.internal.misc.VM.isBooted());
        } catch (IllegalAccessError refused) {
            System.out.println("refused");
        }
    }
}
