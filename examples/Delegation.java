import java.io.IOException;
import java.io.InputStream;

/**
 * A loader asks its parents first, so a program cannot replace java.lang.String, nor add a class to its package. One
 * class file in two loaders is two classes, and a class goes when its loader does.
 *
 * <pre>carafe inspect -cp build/examples Delegation</pre>
 */
public class Delegation {
    public static class Guest {}

    /** Its parent is the platform loader, which knows nothing of this program. It offers Guest under any name. */
    static class Sandbox extends ClassLoader {
        Sandbox() {
            super("sandbox", getPlatformClassLoader());
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            try (InputStream file = Delegation.class.getResourceAsStream("Delegation$Guest.class")) {
                byte[] bytes = file.readAllBytes();
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException failure) {
                throw new ClassNotFoundException(name, failure);
            }
        }
    }

    static void visit(ClassLoader sandbox) throws ClassNotFoundException {
        System.out.println("the same String: " + (sandbox.loadClass("java.lang.String") == String.class));
        System.out.println("the same Guest: " + (sandbox.loadClass("Delegation$Guest") == Guest.class));
        try {
            Class.forName("java.lang.Impostor", false, sandbox);
        } catch (SecurityException refusal) {
            System.out.println(refusal.getMessage());
        }
    }

    public static void main(String[] arguments) throws ClassNotFoundException {
        visit(new Sandbox());
        System.gc();
    }
}
