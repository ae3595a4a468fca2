// Closing a shared arena while other threads use it: each sees an exception, and none touches freed memory.
import static support.Check.*;

import module java.base;

public class SharedArenas {
    public static void main(String[] args) throws Exception {
        var outcomes = new ConcurrentSkipListSet<String>();
        for (int round = 0; round < 20; round++) {
            Arena arena = Arena.ofShared();
            // Unmapped on closing, so that a late access would fault.
            MemorySegment segment;
            Path file = Files.createTempFile(Path.of("."), "arena", null);
            try (var channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE)) {
                segment = channel.map(FileChannel.MapMode.READ_WRITE, 0, 1 << 16, arena);
            }
            var busy = new CountDownLatch(3);
            var users = IntStream.range(0, 3).mapToObj(id -> start(() -> outcomes.add(thrown(() -> {
                for (int i = 0; ; i++) {
                    if (i == 100) busy.countDown();
                    if (id == 0) segment.fill((byte) i);
                    else segment.setAtIndex(ValueLayout.JAVA_INT, i & 0xFFF, i);
                }
            }).getClass().getName()))).toList();
            busy.await();
            arena.close();
            for (Thread user : users) user.join();
        }
        say(outcomes);
    }
}
