// native: longnames.c
// A class's name has the limit of a class file in JNI too.
import static support.Check.*;

import module java.base;

public class LongNames {
    static native void find(String name);
    static native void define(String name);

    public static void main(String[] arguments) {
        System.loadLibrary("longnames");
        String name = "a".repeat(65_536);
        for (Action use : List.<Action>of(() -> find(name), () -> define(name))) say(thrown(use).toString().substring(0, 70));
    }
}
