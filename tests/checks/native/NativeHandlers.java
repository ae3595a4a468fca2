// A library that handles its own faults shares SIGSEGV with the VM: through libjsig, or by passing on the rest.
// native: nativehandlers.c
import static support.Check.*;

import module java.base;

public class NativeHandlers {
    static native void install(String how);
    static native boolean survivesOwnFault();
    static native void rebindInTheJdk();

    static int length(int[] array) { return array.length; }

    static void run(String how) {
        System.loadLibrary("nativehandlers");
        install(how);
        int sum = 0;
        for (int i = 0; i < 200_000; i++) sum += length(new int[1]);
        say(how, sum, survivesOwnFault(), outcome(() -> length(null)), survivesOwnFault());
        rebindInTheJdk();
    }

    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            run(args[0]);
            return;
        }
        String home = System.getProperty("java.home");
        for (String how : List.of("lib/libjsig.so", "lib/server/libjsig.so", "chain", "ask")) {
            var builder = new ProcessBuilder(home + "/bin/java", "-Xbatch", "-XX:CompileCommand=quiet", "-XX:CompileCommand=dontinline,*::length",
                "--enable-native-access=ALL-UNNAMED", "-Djava.library.path=" + System.getProperty("java.library.path"),
                "-cp", System.getProperty("java.class.path"), "NativeHandlers", how).redirectErrorStream(true);
            if (how.endsWith(".so")) builder.environment().put("LD_PRELOAD", home + "/" + how);
            Process child = builder.start();
            say(child.inputReader().lines().map(line -> line.replaceAll(".*(Re-registering)", "$1")).toList(), child.waitFor());
        }
    }
}
