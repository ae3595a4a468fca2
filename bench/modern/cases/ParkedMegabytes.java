import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;

// options: -Xms8m -Xmx2g

/** The peak resident memory with a million parked virtual threads, reported in place of a time. */
public final class ParkedMegabytes {
    private static final int COUNT = 1_000_000;

    public static void main(String[] args) throws Exception {
        CountDownLatch arrived = new CountDownLatch(COUNT);
        long sum = Crowd.run(COUNT, 5, index -> {
            arrived.countDown();
            arrived.await();
            return index;
        });
        String status = Files.readString(Path.of("/proc/self/status"));
        long kibibytes = Long.parseLong(status.replaceAll("(?s).*VmHWM:\\s*(\\d+).*", "$1"));
        System.out.println("result " + 1024 * kibibytes + " " + sum + " 1");
    }
}
