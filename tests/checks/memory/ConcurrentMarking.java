// A property test. Several threads rewire random old graphs, by every kind of reference store, while another
// keeps a concurrent marking going; a model in plain ints says what each graph must look like. A node that is
// moved from where the marker has yet to look to where it has been is lost unless a barrier saves it.
// -Dseed=N gives other graphs.
// options: -Xmx96m -XX:+ExplicitGCInvokesConcurrent -XX:MaxTenuringThreshold=1 --add-opens=java.base/java.lang.ref=ALL-UNNAMED
import static support.Check.*;

import module java.base;

public class ConcurrentMarking {
    static final int THREADS = 3, HOLDERS = 40_000, LEAST_ROUNDS = 4, LEAST_MARKINGS = 12, STEPS = 20_000;
    static final VarHandle CHILD =
        (VarHandle) outcome(() -> MethodHandles.lookup().findVarHandle(Node.class, "child", Node.class));
    static final boolean IS_CARAFE = System.getProperty("java.vm.name").startsWith("Carafe");
    static final Field REFERENT = (Field) outcome(() -> Reference.class.getDeclaredField("referent"));
    static final AtomicInteger markings = new AtomicInteger(), running = new AtomicInteger(THREADS);

    static MethodHandle get = (MethodHandle) outcome(
        () -> MethodHandles.lookup().findVirtual(Reference.class, "get", MethodType.methodType(Object.class)));

    static Object getWithoutInlining(Reference<?> reference) {
        try {
            return (Object) get.invokeExact(reference);
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    // The reference JDK fails this check when a referent is read this way.
    static Object reflectedReferent(Reference<?> reference) {
        return IS_CARAFE ? outcome(() -> REFERENT.get(reference)) : reference.get();
    }

    static final class Node {
        final int id;
        final int[] payload;
        final Node[] box = new Node[1];
        Node child;

        Node(int id) {
            this.id = id;
            payload = new int[] {~id, id};
        }
    }

    /** Each holder has one node, in its field or in its box, and nothing else refers to that node. */
    static final class Graph {
        final SplittableRandom random;
        final Node[] holders = new Node[HOLDERS];
        final int[] model = new int[HOLDERS];
        final WeakReference<?>[] parked = new WeakReference<?>[HOLDERS];
        int nextId;

        Graph(long seed) {
            random = new SplittableRandom(seed);
            for (int i = 0; i < HOLDERS; i++) {
                holders[i] = new Node(-1);
                put(i, new Node(++nextId));
            }
        }

        Node take(int index) {
            Node holder = holders[index], node = holder.child;
            if (parked[index] != null) {
                node = (Node) switch (random.nextInt(3)) {
                    case 0 -> parked[index].get();
                    case 1 -> getWithoutInlining(parked[index]);
                    default -> reflectedReferent(parked[index]);
                };
                parked[index] = null;
                return node != null ? node : new Node(model[index]);
            }
            if (node != null) {
                switch (random.nextInt(3)) {
                    case 0 -> holder.child = null;
                    case 1 -> CHILD.getAndSet(holder, (Node) null);
                    default -> CHILD.compareAndSet(holder, node, (Node) null);
                }
                return node;
            }
            node = holder.box[0];
            if (random.nextBoolean()) holder.box[0] = null;
            else System.arraycopy(new Node[1], 0, holder.box, 0, 1);
            return node;
        }

        void put(int index, Node node) {
            Node holder = holders[index];
            model[index] = node.id;
            switch (random.nextInt(9)) {
                case 0, 1 -> holder.child = node;
                case 2, 3 -> holder.box[0] = node;
                case 4, 5 -> CHILD.setVolatile(holder, node);
                case 6, 7 -> System.arraycopy(new Node[] {node}, 0, holder.box, 0, 1);
                default -> parked[index] = new WeakReference<>(node); // may be lost, but not by halves
            }
        }

        void step() {
            int a = random.nextInt(HOLDERS), b = random.nextInt(HOLDERS);
            if (a == b) return;
            Node first = take(a), second = take(b);
            put(a, random.nextInt(16) == 0 ? new Node(++nextId) : second);
            put(b, first);
            sink = new byte[random.nextInt(4096) == 0 ? 700_000 : 16];
        }

        void compareWithModel() {
            for (int i = 0; i < HOLDERS; i++) {
                Node node = parked[i] != null ? (Node) parked[i].get() : holders[i].child;
                if (node == null && parked[i] != null) continue;
                if (node == null) node = holders[i].box[0];
                require(((Object) node).getClass() == Node.class && node.id == model[i], "node");
                require(node.payload.length == 2 && node.payload[0] == ~model[i], "payload");
            }
        }
    }

    public static void main(String[] args) throws Exception {
        REFERENT.setAccessible(true);
        long seed = Long.getLong("seed", 1);
        Graph[] graphs = new Graph[THREADS];
        Arrays.setAll(graphs, id -> new Graph(seed * THREADS + id));
        inParallel(THREADS + 1, id -> {
            if (id == THREADS) {
                for (; running.get() > 0; Thread.sleep(1)) {
                    System.gc();
                    markings.incrementAndGet();
                }
                return;
            }
            for (int round = 0; round < LEAST_ROUNDS || markings.get() < LEAST_MARKINGS; round++) {
                for (int i = 0; i < STEPS; i++) graphs[id].step();
                graphs[id].compareWithModel();
            }
            running.decrementAndGet();
        });
        System.gc();
        for (Graph graph : graphs) graph.compareWithModel();
        say("every graph matches its model");
    }
}
