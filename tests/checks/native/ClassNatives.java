// native: classnatives.c
// Replacing a native method of the JDK gives a warning, and a class's name has a limit in JNI too.
import static support.Check.*;

import module java.base;

public class ClassNatives {
    static native void replace(Class<?> holder, String name);
    static native void find(String name);
    static native void define(String name);
    static native void own();

    static boolean warnsOf(String whose) throws IOException {
        var child = new ProcessBuilder(System.getProperty("java.home") + "/bin/java", "-cp", System.getProperty("java.class.path"),
            "-Djava.library.path=" + System.getProperty("java.library.path"), "ClassNatives", whose).redirectErrorStream(true).start();
        return new String(child.getInputStream().readAllBytes()).contains("Re-registering of platform native method");
    }

    public static void main(String[] arguments) throws IOException {
        System.loadLibrary("classnatives");
        if (arguments.length > 0) {
            if (arguments[0].equals("own")) replace(ClassNatives.class, "own");
            else replace(Thread.class, "yield0");
            return;
        }
        say(warnsOf("own"), warnsOf("the JDK's"));
        String name = "a".repeat(65_536);
        for (Action use : List.<Action>of(() -> find(name), () -> define(name))) say(thrown(use).toString().substring(0, 70));
    }
}
