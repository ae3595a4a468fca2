/** A system class loader. */
public class OwnLoader extends ClassLoader {
    public OwnLoader(ClassLoader parent) { super("own", parent); }

    public static void main(String[] arguments) { System.out.println(getSystemClassLoader().getName()); }
}
