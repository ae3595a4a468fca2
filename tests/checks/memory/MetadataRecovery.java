// Classes can be defined again once those that exhausted metaspace are unreachable.
// options: -Xmx32m -XX:MaxMetaspaceSize=16m
import static support.Check.*;

import module java.base;
import support.Asm;
import support.Loader;

public class MetadataRecovery {
    public static void main(String[] args) throws Throwable {
        byte[] big = new Asm("Big").run("nop ".repeat(50_000) + "iconst_1 ireturn").bytes();
        Value define = () -> new Loader().define("Big", big);
        define.get().toString();
        var kept = new LinkedList<Object>();
        try {
            while (true) kept.add(define.get());
        } catch (OutOfMemoryError e) {
            kept.clear();
        }
        for (int i = 0; i < 1000; i++) require(outcome(define) instanceof Class<?>, "definition after recovery");
        say("class metadata is reclaimed");
    }
}
