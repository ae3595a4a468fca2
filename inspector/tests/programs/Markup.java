import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;

/** Puts markup in every kind of text that a page shows. </script><img src=x id=injected> */
public class Markup {
    static String text = "</script><!--<img src=x id=injected>";

    static class Loader extends ClassLoader {
        Loader() {
            super(text, Markup.class.getClassLoader());
        }

        Class<?> define(String name) {
            byte[] file = ClassFile.of().build(ClassDesc.of(name), builder -> {});
            return defineClass(name, file, 0, file.length);
        }
    }

    public static void main(String[] arguments) {
        Thread.currentThread().setName(text);
        new Loader().define("<img src=x id=injected>");
        throw new IllegalStateException(text.intern());
    }
}
