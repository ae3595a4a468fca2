/** A thread that the system refuses stays new, and does not keep the VM alive. */
public class RefusedThread {
    public static void main(String[] args) {
        Thread huge = new Thread(null, () -> {}, "huge", 1L << 60);
        try {
            huge.start();
        } catch (OutOfMemoryError e) {
            System.out.println(huge.getState() + " " + huge.isAlive() + " " + e.getMessage());
        }
    }
}
