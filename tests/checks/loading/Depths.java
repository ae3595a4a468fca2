// Hierarchies and annotations work at great depths, and beyond the limits end in an error that can be caught.
import static support.Asm.*;
import static support.Check.*;

import module java.base;
import java.lang.annotation.Retention;
import java.lang.classfile.Annotation;
import support.Asm;
import support.Loader;

public class Depths {
    static final int DEEPEST = 2000;
    static final boolean HAS_LIMIT = System.getProperty("java.vm.name").contains("Carafe");

    @Retention(RetentionPolicy.RUNTIME)
    public @interface Nest { int[] value(); }

    /** Levels 1 to depth - 1, and below them a class T that uses what the first declares. */
    static Loader chain(int depth, boolean ofInterfaces) {
        var classes = new ArrayList<Asm>();
        for (int level = 1; level < depth; level++) {
            Asm type = new Asm("L" + level).flags(ofInterfaces ? INTERFACE : PUBLIC);
            if (level == 1) type.field(PUBLIC | STATIC | FINAL, "f", "I").method(PUBLIC, "m", "()I", "bipush 7 ireturn");
            else if (ofInterfaces) type.implement("L" + (level - 1));
            else type.extend("L" + (level - 1));
            classes.add(ofInterfaces ? type : type.constructor());
        }
        Asm last = ofInterfaces ? new Asm("T").implement("L" + (depth - 1)) : new Asm("T").extend("L" + (depth - 1));
        classes.add(last.constructor().run("new C=T dup invokespecial M=T.<init>:()V invokevirtual M=T.m:()I getstatic F=T.f:I iadd ireturn"));
        return new Loader(classes.toArray(Asm[]::new));
    }

    static Object fromTheTop(int depth, boolean ofInterfaces) throws Exception {
        Loader loader = chain(depth, ofInterfaces);
        for (int level = 1; level < depth; level++) loader.initialize("L" + level);
        return loader.run("T");
    }

    static Object nestedAnnotation(int depth) throws Exception {
        ClassDesc nest = Nest.class.describeConstable().get();
        byte[][] file = {null};
        start(Thread.ofPlatform().stackSize(1 << 28), () -> {
            AnnotationValue value = AnnotationValue.ofInt(1);
            for (int i = 0; i < depth; i++) value = AnnotationValue.ofArray(value);
            var annotations = RuntimeVisibleAnnotationsAttribute.of(Annotation.of(nest, AnnotationElement.of("unknown", value)));
            file[0] = ClassFile.of().build(ClassDesc.of("A"), type -> type.with(annotations));
        }).join();
        Class<?> type = new Loader().define("A", file[0]);
        return List.of(type.getName(), outcome(() -> type.getAnnotations().length));
    }

    public static void main(String[] args) throws Exception {
        for (boolean ofInterfaces : new boolean[] {false, true}) {
            say(fromTheTop(HAS_LIMIT ? DEEPEST : 200, ofInterfaces), chain(100, ofInterfaces).run("T"));
            if (!HAS_LIMIT) continue;
            String refusal = String.valueOf(thrown(() -> fromTheTop(DEEPEST + 1, ofInterfaces)));
            require(refusal.contains("LinkageError: class T lies more than 2000 levels"), refusal);
            require(thrown(() -> chain(2 * DEEPEST, ofInterfaces).run("T")) instanceof Error, "loading from the bottom");
        }
        say(nestedAnnotation(500));
        // HotSpot crashes on this one.
        if (HAS_LIMIT) require(nestedAnnotation(100_000).equals(List.of("A", StackOverflowError.class)), "the deepest annotation");
    }
}
