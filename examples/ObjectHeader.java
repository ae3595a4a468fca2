/**
 * An object's bytes: the header gets a hash when one is asked for and shows how the object is locked, and the fields
 * are ordered to leave little padding. {@code carafe layout -cp build/examples 'ObjectHeader$Glass'} prints the same.
 *
 * <pre>carafe inspect -cp build/examples ObjectHeader</pre>
 */
public class ObjectHeader {
    static class Glass {
        boolean isFull = true;
        long poured = 0x1122334455667788L;
        short height = 12;
        String drink = "water";
    }

    public static void main(String[] arguments) throws InterruptedException {
        Glass glass = new Glass();
        int[] sips = {1, 2, 3};
        int hash = glass.hashCode();
        synchronized (glass) {
            glass.isFull = false;
            glass.wait(1); // which needs a monitor, so the thin lock inflates
        }
        System.out.println(hash == System.identityHashCode(glass) && sips.length == 3);
    }
}
