// Field layout over long inheritance chains, classes with thousands of members, and many paths to one interface.
import static support.Asm.*;
import static support.Check.*;

import module java.base;
import java.lang.classfile.ClassFile;
import support.Asm;
import support.Loader;

public class LargeClasses {
    static final String[] TYPES = {"Z", "B", "C", "S", "I", "F", "J", "D", "Ljava/lang/Object;"};

    static Object valueFor(Field field, int seed) {
        return switch (field.getType().descriptorString()) {
            case "Z" -> seed % 2 == 0;
            case "B" -> (byte) ~seed;
            case "C" -> (char) ~seed;
            case "S" -> (short) ~seed;
            case "I" -> ~seed;
            case "F" -> -1f / seed;
            case "J" -> ~(long) seed;
            case "D" -> -1d / seed;
            default -> "text " + seed;
        };
    }

    /** No two fields overlap, and the collector finds every reference. */
    static boolean keepsFieldsApart(Random random) throws Exception {
        var classes = new Asm[6];
        for (int level = 0; level < classes.length; level++) {
            classes[level] = new Asm("C" + level).extend(level == 0 ? "java/lang/Object" : "C" + (level - 1)).constructor();
            for (int i = random.nextInt(7); i > 0; i--)
                classes[level].field(random.nextInt(4) == 0 ? PUBLIC | STATIC : PUBLIC, "f" + level + i, TYPES[random.nextInt(TYPES.length)]);
        }
        Object object = new Loader(classes).create("C5");
        Field[] fields = object.getClass().getFields();
        for (int i = 0; i < fields.length; i++) fields[i].set(object, valueFor(fields[i], i));
        if (random.nextInt(4) == 0) System.gc();
        for (int i = 0; i < fields.length; i++)
            if (!fields[i].get(object).equals(valueFor(fields[i], i))) return false;
        return true;
    }

    static Object manyMembers(int count) throws Exception {
        Asm base = new Asm("Base").constructor(), derived = new Asm("Derived").extend("Base").constructor();
        var code = new StringBuilder("new C=Derived dup invokespecial M=Derived.<init>:()V astore_0 iconst_0 ");
        for (int i = 0; i < count; i++) {
            base.field(PUBLIC, "f" + i, "I").method(PUBLIC, "m" + i, "()I", "iconst_1 ireturn");
            if (i % 3 == 0) derived.method(PUBLIC, "m" + i, "()I", "iconst_2 ireturn");
            code.append("aload_0 invokevirtual M=Base.m" + i + ":()I iadd aload_0 getfield F=Derived.f" + i + ":I iadd ");
        }
        return new Loader(base, derived, new Asm("T").run(code + "ireturn")).run("T");
    }

    /** A sealed class that lists its even subclasses as permitted, and every third as a member of its nest. */
    static Object longLists(int count) throws Exception {
        IntFunction<List<ClassDesc>> every = step -> IntStream.range(0, count).filter(i -> i % step == 0).mapToObj(i -> ClassDesc.of("S" + i)).toList();
        ClassDesc host = ClassDesc.of("Host");
        var loader = new Loader().add("Host", ClassFile.of().build(host,
            file -> file.with(PermittedSubclassesAttribute.ofSymbols(every.apply(2))).with(NestMembersAttribute.ofSymbols(every.apply(3)))));
        var hosts = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            byte[] bytes = ClassFile.of().build(ClassDesc.of("S" + i), file -> file.withSuperclass(host).with(NestHostAttribute.of(host)));
            hosts.add(outcome(() -> loader.define(null, bytes).getNestHost().getName()));
        }
        return List.of(hosts.subList(0, 7), hosts.toString().hashCode());
    }

    /** A ladder of diamonds has 2 to the power of its height paths from the bottom to the top. */
    static Object ladder(int height) throws Exception {
        var classes = new ArrayList<>(List.of(new Asm("Base").constructor().field(PUBLIC | STATIC, "f", "I"),
            new Asm("L0").flags(INTERFACE).method(PUBLIC, "m", "()I", "bipush 7 ireturn"), new Asm("R0").flags(INTERFACE)));
        for (int step = 1; step <= height; step++)
            for (String side : List.of("L", "R")) classes.add(new Asm(side + step).flags(INTERFACE).implement("L" + (step - 1)).implement("R" + (step - 1)));
        classes.add(new Asm("T").extend("Base").implement("L" + height).constructor()
            .run("new C=T dup invokespecial M=T.<init>:()V invokevirtual M=T.m:()I getstatic F=T.f:I iadd ireturn"));
        return new Loader(classes.toArray(Asm[]::new)).run("T");
    }

    public static void main(String[] args) throws Exception {
        var random = new Random(1);
        for (int round = 0; round < 40; round++) say("layout", round, keepsFieldsApart(random));
        say("members", manyMembers(5000));
        say("ladder", ladder(14));
        see("long lists of classes", () -> longLists(600));
    }
}
