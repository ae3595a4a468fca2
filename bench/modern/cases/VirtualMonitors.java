/** Fifty pairs of virtual threads take turns through wait and notify. */
public final class VirtualMonitors implements Harness.Case {
    @Override
    public long iterate() throws InterruptedException {
        int[][] turns = new int[50][1];
        return Crowd.run(100, 10, index -> {
            int[] turn = turns[index / 2];
            for (int i = 0; i < 500; i++) {
                synchronized (turn) {
                    while (turn[0] % 2 != index % 2) {
                        turn.wait();
                    }
                    turn[0]++;
                    turn.notify();
                }
            }
            return index;
        });
    }

    public static void main(String[] args) throws Exception {
        Harness.measure(new VirtualMonitors(), args);
    }
}
