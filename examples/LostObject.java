import java.lang.ref.WeakReference;

/**
 * While a concurrent marker is on its way along a chain, the program moves the only reference to an object from the
 * chain's end, which is still white, to its start, which is already black. Without a write barrier the marker would
 * never find that object. G1's keeps what is overwritten. With -XX:+UseConcMarkSweepGC in place of -XX:+UseG1GC, the
 * store dirties a card, which the marker then scans again.
 *
 * <pre>carafe inspect --slow-marking -XX:+UseG1GC -XX:+ExplicitGCInvokesConcurrent -XX:MaxTenuringThreshold=0 -cp build/examples LostObject</pre>
 */
public class LostObject {
    static class Link {
        Link next;
        Treasure treasure;

        Link(Link next) {
            this.next = next;
        }
    }

    static class Treasure {
        int coins = 100;
    }

    static class Litter {}

    static Link start;
    static Litter litter;

    static Link end() {
        Link link = start;
        while (link.next != null) link = link.next;
        return link;
    }

    public static void main(String[] arguments) throws InterruptedException {
        start = new Link(new Link(new Link(new Link(null))));
        end().treasure = new Treasure();
        litter = new Litter();
        Runnable collect = System::gc;
        Thread collector = new Thread(collect);
        // Garbage drives a young collection, which makes all of the above old.
        for (var young = new WeakReference<>(new Object()); !young.refersTo(null); ) " ".repeat(50_000);
        litter = null;

        var young = new WeakReference<>(new Object());
        collector.start();
        while (!young.refersTo(null)) Thread.sleep(5); // until the pause that begins the marking
        Thread.sleep(60);
        start.treasure = end().treasure;
        end().treasure = null;

        collector.join();
        System.out.println(start.treasure.coins);
    }
}
