// A C program that is linked with libjvm.so keeps its thread-local variables and its signal mask.
// native: host.c
import static support.Check.*;

import module java.base;

public class Host {
    static String run(String... command) throws Exception {
        Process child = new ProcessBuilder(command).redirectErrorStream(true).start();
        return new String(child.getInputStream().readAllBytes()) + "status " + child.waitFor();
    }

    public static void main(String[] args) throws Exception {
        Path library = Path.of(System.getProperty("java.library.path"), "libhost.so").toAbsolutePath();
        String server = System.getProperty("java.home") + "/lib/server";
        say(run("cc", "-o", "host", library.toString(), "-Wl,--no-as-needed,-rpath," + server, server + "/libjvm.so"));
        say(run("./host", "-Djava.class.path=" + System.getProperty("java.class.path")));
        // Without HotSpot's version, a program that was linked with HotSpot warns at each start.
        say(run("nm", "--dynamic", server + "/libjvm.so").contains("JNI_CreateJavaVM@@SUNWprivate_1.1"));
    }

    static void runThread() throws InterruptedException { start(() -> { System.gc(); say("a thread runs"); }).join(); }
}
