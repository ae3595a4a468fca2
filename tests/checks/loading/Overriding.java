// Selection in every chain of four overriding classes, over all access levels and two packages; and subtype
// tests in hierarchies that are too deep or too wide for the display.
import static support.Asm.*;
import static support.Check.*;

import module java.base;
import support.Asm;
import support.Loader;

public class Overriding {
    static final int[] ACCESS = {PUBLIC, 0, PRIVATE};

    /** Each class has a caller of its own method, and the receiver is of the last class. */
    static String chain(int number) throws Exception {
        var classes = new Asm[4];
        var names = new String[4];
        for (int level = 0; level < 4; level++, number /= 6) {
            names[level] = (number % 2 == 0 ? "p/C" : "q/C") + level;
            classes[level] = new Asm(names[level]).extend(level == 0 ? "java/lang/Object" : names[level - 1]).constructor()
                .method(ACCESS[number % 6 / 2], "m", "()I", "bipush " + level + " ireturn")
                .method(PUBLIC, "call" + level, "()I", "aload_0 invokevirtual M=" + names[level] + ".m:()I ireturn")
                .method(PUBLIC | STATIC, "run", "()I", calls(names[level], level));
        }
        return String.valueOf(outcome(() -> new Loader(classes).run(names[3].replace('/', '.'))));
    }

    static String calls(String name, int last) {
        String code = "new C=" + name + " dup invokespecial M=" + name + ".<init>:()V astore_0 iconst_1 ";
        for (int level = 0; level <= last; level++) code += "bipush 10 imul aload_0 invokevirtual M=" + name + ".call" + level + ":()I iadd ";
        return code + "ireturn";
    }

    static void subtypes() throws Exception {
        var random = new Random(1);
        var files = new ArrayList<Asm>();
        for (int i = 0; i < 24; i++) {
            Asm api = new Asm("I" + i).flags(INTERFACE), type = new Asm("C" + i).extend(i == 0 ? "java/lang/Object" : "C" + Math.max(0, i - 1 - random.nextInt(2)));
            random.ints(0, i + 1).limit(2).distinct().forEach(other -> type.implement("I" + other));
            if (i > 0) random.ints(0, i).limit(2).distinct().forEach(other -> api.implement("I" + other));
            files.addAll(List.of(api, type));
        }
        Loader loader = new Loader(files.toArray(Asm[]::new));
        var types = new ArrayList<Class<?>>(List.of(Object.class, Cloneable.class, Serializable.class, int.class, long.class));
        for (int i = 0; i < 24; i++) types.addAll(List.of(loader.loadClass("I" + i), loader.loadClass("C" + i)));
        for (Class<?> type : List.copyOf(types))
            for (int dimensions = 0; dimensions < 10; dimensions++) types.add(type = type.arrayType());
        for (Class<?> type : types) {
            var subtypes = new BitSet();
            for (int i = 0; i < types.size(); i++) subtypes.set(i, type.isAssignableFrom(types.get(i)));
            say(type.getName(), type.getModifiers(), subtypes.cardinality(), subtypes.hashCode());
        }
    }

    public static void main(String[] args) throws Exception {
        for (int number = 0; number < 6 * 6 * 6 * 6; number += 2) say(number, chain(number));
        subtypes();
    }
}
