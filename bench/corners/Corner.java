import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** What the cases share. The runner gives each the sizes of its {@code // sizes:} line in turn. */
final class Corner {
    static final int SIZE = Integer.getInteger("size");

    /** Storing here makes an object escape. */
    static volatile Object sink;

    /** A loader that defines what it is handed. */
    static final class Definer extends ClassLoader {
        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    interface Task {
        void run(int index) throws Exception;
    }

    private Corner() {}

    static byte[] bytesOf(Class<?> type) throws IOException {
        try (InputStream in = type.getResourceAsStream(type.getName() + ".class")) {
            return in.readAllBytes();
        }
    }

    /** A name for a file that does not exist yet, and goes when the program ends. */
    static Path scratchFile(String name) throws IOException {
        Path folder = Files.createTempDirectory("corner"), file = folder.resolve(name);
        folder.toFile().deleteOnExit();
        file.toFile().deleteOnExit();
        return file;
    }

    /** An iteration that does a small piece of work so many times. */
    static Harness.Case repeated(int count, Harness.Case piece) {
        return () -> {
            long sum = 0;
            for (int i = 0; i < count; i++) {
                sum += piece.iterate();
            }
            return sum;
        };
    }

    static Thread start(int index, Task task) {
        return Thread.ofPlatform().daemon().start(() -> {
            try {
                task.run(index);
            } catch (Exception e) {
                e.printStackTrace();
                Runtime.getRuntime().halt(1);
            }
        });
    }

    static void inParallel(int count, Task task) throws InterruptedException {
        Thread[] threads = new Thread[count];
        for (int i = 0; i < count; i++) {
            threads[i] = start(i, task);
        }
        for (Thread thread : threads) {
            thread.join();
        }
    }
}
