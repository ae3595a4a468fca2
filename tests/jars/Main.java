package shelf;

import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** The program of harness/jars.py. It says where each class came from, which for all but the first is the VM's work. */
public class Main {
    public static void main(String[] arguments) throws Exception {
        ClassLoader loader = arguments.length == 0 ? Main.class.getClassLoader() : new Nested(arguments[0]);
        for (String name : List.of("First", "Second", "Größe", "Third", "Absent")) {
            try {
                Class<?> type = loader.loadClass("shelf." + name);
                var source = type.getProtectionDomain().getCodeSource();
                System.out.println(type.getDeclaredConstructor().newInstance() + " " + source.getLocation() + " signed "
                        + (type.getSigners() != null) + " " + type.getPackage().getImplementationVersion() + " sealed "
                        + type.getPackage().isSealed());
            } catch (ClassNotFoundException | LinkageError | SecurityException e) {
                System.out.println(e);
            }
        }
    }

    /** Reads a jar within a jar. */
    static class Nested extends ClassLoader {
        private final String inner;

        Nested(String inner) {
            this.inner = inner;
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            try (InputStream packed = getResourceAsStream(inner);
                    var jar = new java.util.zip.ZipInputStream(packed, StandardCharsets.UTF_8)) {
                for (java.util.zip.ZipEntry entry; (entry = jar.getNextEntry()) != null; ) {
                    if (!entry.getName().equals(name.replace('.', '/') + ".class")) continue;
                    byte[] file = jar.readAllBytes();
                    return defineClass(name, file, 0, file.length);
                }
            } catch (java.io.IOException e) {
                throw new ClassNotFoundException(name, e);
            }
            throw new ClassNotFoundException(name);
        }
    }
}
