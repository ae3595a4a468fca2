// options: -Xmx16m -Xbatch
// Frames that are deoptimized when the heap is full never see null for an object that the compiler had removed.
import static support.Check.*;

public class FullHeap {
    static final int DEPTH = 200;
    static final Object LOCK = new Object();
    static int nulls;

    static final class Link {
        final long[] payload = new long[8];
        Link next;
    }

    static void inspect(Link link) {
        if (link == null) nulls++;
    }

    /** Its objects become real only on the way back from a full heap, and then all frames want to keep theirs. */
    static void descend(int depth, boolean fills) {
        Link link = new Link();
        synchronized (LOCK) {
            try {
                if (depth > 0) descend(depth - 1, fills);
                else if (fills) fillHeap();
                if (fills) {
                    link.next = (Link) sink;
                    sink = link;
                }
            } catch (OutOfMemoryError e) {
                inspect(link);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        inspect(new Link());
        for (int i = 0; i < 20_000; i++) descend(i % 4, false);
        try {
            descend(DEPTH, true);
        } catch (OutOfMemoryError e) {
            sink = null;
        }
        sink = hog = null;
        say(nulls, Thread.holdsLock(LOCK));
    }
}
