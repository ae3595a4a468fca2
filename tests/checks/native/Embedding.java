// The invocation API, used by a C program that has its main function in embedding.c.
// native: embedding.c
import static support.Check.*;

import module java.base;

public class Embedding {
    public static void main(String[] args) throws Exception {
        Path library = Path.of(System.getProperty("java.library.path"), "libembedding.so").toAbsolutePath();
        require(new ProcessBuilder("cc", "-o", "embedder", library.toString()).inheritIO().start().waitFor() == 0, "linking");
        for (String mode : List.of("destroy", "exit", "abort", "refuse")) {
            Process child = new ProcessBuilder("./embedder", mode, System.getProperty("java.home") + "/lib/server/libjvm.so",
                "-Djava.class.path=" + System.getProperty("java.class.path")).redirectError(ProcessBuilder.Redirect.DISCARD).start();
            child.inputReader().lines().forEach(line -> say(mode, line));
            say(mode, "status", child.waitFor());
        }
    }

    static void describeThread() {
        Thread thread = Thread.currentThread();
        say(thread.getName(), thread.getThreadGroup().getName(), thread.isDaemon(), thread.getState());
    }

    static void startThreads() {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> say("shutdown hook")));
        start(Thread.ofPlatform().daemon(), () -> { while (true) sink = new int[100]; });
        start(() -> { Thread.sleep(500); say("last thread"); });
    }

    static void exit() { System.exit(7); }
}
