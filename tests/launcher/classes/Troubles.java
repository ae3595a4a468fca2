import java.util.concurrent.CountDownLatch;

/** Programs that die of a fault, or hang. */
public class Troubles {
    static void writeToNowhere() throws ReflectiveOperationException {
        var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        ((sun.misc.Unsafe) field.get(null)).putLong(0x1230, 1);
    }

    static Thread lockBoth(String name, Object first, Object second, CountDownLatch bothHold) {
        return Thread.ofPlatform().name(name).start(() -> {
            synchronized (first) {
                bothHold.countDown();
                while (bothHold.getCount() > 0) Thread.yield();
                synchronized (second) {
                    throw new AssertionError("no deadlock");
                }
            }
        });
    }

    public static void main(String[] args) throws Exception {
        if (args[0].equals("fault")) writeToNowhere();
        Object object = new Object(), list = new java.util.ArrayList<>();
        var bothHold = new CountDownLatch(2);
        Thread left = lockBoth("left", object, list, bothHold), right = lockBoth("right", list, object, bothHold);
        while (left.getState() != Thread.State.BLOCKED || right.getState() != Thread.State.BLOCKED) Thread.sleep(1);
        System.out.println("stuck");
    }
}
