/** Half a million switches among 100 virtual threads that are 200 calls deep. */
public final class VirtualYieldDeep implements Harness.Case {
    @Override
    public long iterate() throws InterruptedException {
        return Crowd.run(100, 200, index -> {
            for (int i = 0; i < 5000; i++) {
                Thread.yield();
            }
            return index;
        });
    }

    public static void main(String[] args) throws Exception {
        Harness.measure(new VirtualYieldDeep(), args);
    }
}
