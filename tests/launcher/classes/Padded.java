import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.Contended;

/** Prints, for each pair of fields, whether they are at least a cache line apart. */
public class Padded {
    static class Parent {
        byte plain;
        @Contended long alone;
        @Contended("") int alsoAlone;
        @Contended("pair") byte first;
        @Contended("other") Object other;
        @Contended("pair") long second;
    }

    static class Child extends Parent { byte added; }

    static long offset(String name) {
        return Unsafe.getUnsafe().objectFieldOffset(name.equals("added") ? Child.class : Parent.class, name);
    }

    public static void main(String[] arguments) {
        String[] names = {"plain", "alone", "alsoAlone", "first", "other", "second", "added"};
        for (String one : names) {
            for (String other : names) System.out.print(Math.abs(offset(one) - offset(other)) >= 64 ? '#' : '.');
            System.out.println();
        }
    }
}
