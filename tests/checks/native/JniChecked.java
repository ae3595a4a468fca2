// -Xcheck:jni names each mistake of jnichecked.c, and ends the VM for those that would corrupt it.
// native: jnichecked.c
import static support.Check.*;

import module java.base;

public class JniChecked {
    int number;
    String text;
    static int shared;

    void nothing() {}
    static void take(String text) {}

    static native void commit(String mistake, JniChecked self, int[] numbers, String text);
    static native String wrongResult();

    static final List<String> FATAL = List.of("deleted local", "deleted global", "wild reference", "global as local",
        "local as global", "global as weak", "unattached thread", "other thread", "null class", "object as class", "null object",
        "non-string", "non-array", "wrong elements", "primitives as objects", "objects as primitives", "static field as instance",
        "instance field as static", "wrong field type", "wrong receiver", "wrong class", "non-throwable", "overrun", "bad class name");
    static final List<String> WARNED = List.of("none", "exception pending", "exception untested", "descriptor", "handler");

    /** What HotSpot lets pass or crashes on, with a part of what is said here. */
    static final String[][] BEYOND_HOTSPOT = {{"many locals", "exceeds capacity: 16"}, {"bad text", "not modified UTF-8"},
        {"wrong argument", "JniChecked where a java.lang.String"}, {"wrong value", "JniChecked where a java.lang.String"},
        {"wrong result", "java.lang.Class where a java.lang.String"}, {"wrong call", "CallIntMethod cannot call"},
        {"released twice", "not allocated by GetArrayElements"}, {"changed text", "was changed"}, {"wild method", "methodID"},
        {"field of another class", "Wrong field ID"}, {"critical region", "in the scope of Get/ReleasePrimitiveArrayCritical"}};

    static Process commitInChild(String mistake) throws IOException {
        return new ProcessBuilder(System.getProperty("java.home") + "/bin/java", "-Xcheck:jni", "--enable-native-access=ALL-UNNAMED",
            "-Djava.library.path=" + System.getProperty("java.library.path"), "-cp", System.getProperty("java.class.path"), "JniChecked",
            mistake).redirectError(ProcessBuilder.Redirect.DISCARD).start();
    }

    static String summary(String output) {
        output = output.replace("JNI received a null class", "Bad global or local ref passed to JNI"); // HotSpot is vaguer
        var complaint = Pattern.compile("failed bounds check|bad class descriptor|not a valid UTF8|SIGFPE handler modified").matcher(output);
        return complaint.find() ? complaint.group() : output.lines().limit(2).filter(line -> !line.startsWith("Native frames")).toList().toString();
    }

    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            System.loadLibrary("jnichecked");
            int[] numbers = {1, 2, 3};
            if (args[0].equals("wrong result")) wrongResult();
            else commit(args[0], new JniChecked(), numbers, "téxt");
            if (args[0].equals("none")) say(numbers);
            if (args[0].equals("handler")) Thread.sleep(1000); // HotSpot looks only now and then
            return;
        }
        for (String mistake : Stream.concat(FATAL.stream(), WARNED.stream()).toList()) {
            Process child = commitInChild(mistake);
            say(mistake, summary(child.inputReader().readAllAsString()), child.waitFor());
        }
        if (!System.getProperty("java.vm.name").contains("Carafe")) return;
        for (String[] mistake : BEYOND_HOTSPOT) {
            String output = commitInChild(mistake[0]).inputReader().readAllAsString();
            require(output.contains(mistake[1]), mistake[0] + ": " + output);
        }
    }
}
