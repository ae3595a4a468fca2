import com.sun.tools.attach.VirtualMachine;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import module java.base;

// options: -Djdk.attach.allowAttachSelf -XX:+EnableDynamicAgentLoading
// sizes: 20 200

/** An agent retransforms that many classes, changing a constant in each, and lists all that are loaded. */
public final class Retransforming {
    private static Instrumentation instrumentation;
    private static int round;

    public static final class Subject {
        @Override
        public String toString() {
            return "version 0";
        }
    }

    private static final class Renumbering implements ClassFileTransformer {
        @Override
        public byte[] transform(ClassLoader loader, String name, Class<?> type, ProtectionDomain domain, byte[] bytes) {
            String file = new String(bytes, StandardCharsets.ISO_8859_1);
            return type == null ? null : file.replace("version 0", "version " + round).getBytes(StandardCharsets.ISO_8859_1);
        }
    }

    public static void agentmain(String options, Instrumentation given) {
        instrumentation = given;
    }

    private static void attach() throws Exception {
        Path jar = Corner.scratchFile("agent.jar");
        String manifest = "Manifest-Version: 1.0\nAgent-Class: Retransforming\nCan-Retransform-Classes: true\n";
        new JarOutputStream(Files.newOutputStream(jar), new Manifest(new ByteArrayInputStream(manifest.getBytes()))).close();
        VirtualMachine.attach(Long.toString(ProcessHandle.current().pid())).loadAgent(jar.toString());
    }

    public static void main(String[] args) throws Exception {
        attach();
        byte[] bytes = Corner.bytesOf(Subject.class);
        Class<?>[] classes = new Class<?>[Corner.SIZE];
        Arrays.setAll(classes, i -> new Corner.Definer().define(bytes));
        instrumentation.addTransformer(new Renumbering(), true);
        Harness.measure(() -> {
            round = (round + 1) % 10;
            instrumentation.retransformClasses(classes);
            Corner.sink = instrumentation.getAllLoadedClasses();
            long sum = 0;
            for (Class<?> type : classes) {
                sum += type.getConstructor().newInstance().toString().charAt(8) - round;
            }
            return sum;
        }, args);
    }
}
