// A program loads an agent into itself, as mocking libraries do, and changes classes that are long since in use.
// options: -Djdk.attach.allowAttachSelf -XX:+EnableDynamicAgentLoading
import static support.Check.*;

import module java.base;
import com.sun.tools.attach.*;
import java.lang.instrument.*;

public class SelfAttaching {
    static Instrumentation tool;

    public static void agentmain(String options, Instrumentation instrumentation) {
        say("agentmain", options);
        if (options.equals("fail")) throw new IllegalStateException();
        tool = instrumentation;
    }

    static Path jar(String manifest) throws IOException {
        Path path = Files.createTempFile("agent", ".jar");
        path.toFile().deleteOnExit();
        new JarOutputStream(Files.newOutputStream(path), new Manifest(new ByteArrayInputStream(("Manifest-Version: 1.0\n" + manifest).getBytes()))).close();
        return path;
    }

    static int letters() {
        int sum = 0;
        for (int i = 0; i < 100_000; i++) sum += Optional.empty().toString().charAt(9);
        return sum;
    }

    public static void main(String[] args) throws Exception {
        say(letters());
        VirtualMachine self = VirtualMachine.attach(String.valueOf(ProcessHandle.current().pid()));
        Path agent = jar("Agent-Class: SelfAttaching\nCan-Retransform-Classes: true\n");
        attempt("no agent", () -> self.loadAgent(jar("").toString()));
        attempt("no library", () -> self.loadAgentLibrary("nowhere"));
        attempt("failing", () -> self.loadAgent(agent.toString(), "fail"));
        self.loadAgent(agent.toString(), "mock");
        self.detach();
        tool.addTransformer(new ClassFileTransformer() {
            @Override public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] file) {
                return old != Optional.class ? null : new String(file, StandardCharsets.ISO_8859_1).replace("Optional.empty", "Optional.blank").getBytes(StandardCharsets.ISO_8859_1);
            }
        }, true);
        tool.retransformClasses(Optional.class, Object.class);
        say(letters(), Optional.empty(), tool.isRedefineClassesSupported());
    }
}
