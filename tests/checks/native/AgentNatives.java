// An agent's library serves native methods without System.loadLibrary, as the Java interfaces of profilers expect.
// native: agentnatives.c
import static support.Check.*;

public class AgentNatives {
    static native int setting();
    static native int absent();

    public static void main(String[] args) throws Exception {
        see("setting", AgentNatives::setting);
        see("absent", AgentNatives::absent);
        if (args.length > 0) return;
        String folder = System.getProperty("java.library.path");
        say(new ProcessBuilder(System.getProperty("java.home") + "/bin/java", "-agentpath:" + folder + "/libagentnatives.so=42",
            "--enable-native-access=ALL-UNNAMED", "-cp", folder, "AgentNatives", "child").inheritIO().start().waitFor());
    }
}
