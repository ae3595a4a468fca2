// sizes: 200 2000

/** Two threads take that many turns each through wait and notify. */
public final class WaitNotify {
    public static void main(String[] args) throws Exception {
        Harness.measure(() -> {
            long sum = 0;
            int[] turn = new int[1];
            Corner.inParallel(2, index -> {
                for (int i = 0; i < Corner.SIZE; i++) {
                    synchronized (turn) {
                        while (turn[0] % 2 != index) {
                            turn.wait();
                        }
                        turn[0]++;
                        turn.notify();
                    }
                }
            });
            sum += turn[0];
            return sum;
        }, args);
    }
}
