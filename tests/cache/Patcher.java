import java.lang.instrument.ClassDefinition;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.ProtectionDomain;

/** An agent that gives Shop another Tax: as it is loaded, before main, or once Announced is loaded. */
public class Patcher {
    public static void premain(String options, Instrumentation tool) throws Exception {
        String when = options.substring(0, options.indexOf(','));
        byte[] tax = Files.readAllBytes(Path.of(options.substring(when.length() + 1)));
        tool.addTransformer(new ClassFileTransformer() {
            @Override
            public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] file) {
                if (when.equals("midway") && "Announced".equals(name)) redefine(tool, tax);
                return when.equals("loading") && "Tax".equals(name) ? tax : null;
            }
        });
        if (when.equals("first")) redefine(tool, tax);
    }

    static void redefine(Instrumentation tool, byte[] tax) {
        try {
            tool.redefineClasses(new ClassDefinition(Class.forName("Tax"), tax));
        } catch (Exception e) {
            e.printStackTrace();
        }
    }
}
