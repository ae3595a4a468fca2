// Every number of argument slots around the limit of the registers, through every kind of call, while the callee collects.
import static support.Check.*;

import module java.base;
import support.Asm;
import support.Loader;

public class CallShapes {
    static final int SYNCHRONIZED = 0x20;
    static final String KINDS = "IJLDF";

    static String descriptor(int count) {
        var text = new StringBuilder("(");
        for (int i = 0; i < count; i++) text.append(kind(i) == 'L' ? "Ljava/lang/String;" : kind(i));
        return text + ")I";
    }

    static char kind(int position) { return KINDS.charAt(position % KINDS.length()); }

    /** Folds the arguments, in order, into one int. */
    static String fold(int count, int slot) {
        var code = new StringBuilder(".locals=256 invokestatic M=java/lang/System.gc:()V iconst_1 ");
        for (int i = 0; i < count; slot += "JD".indexOf(kind(i++)) < 0 ? 1 : 2)
            code.append("bipush 31 imul ").append((switch (kind(i)) {
                case 'I' -> "iload %d";
                case 'J' -> "lload %d l2i";
                case 'F' -> "fload %d f2i";
                case 'D' -> "dload %d d2i";
                default -> "aload %d invokevirtual M=java/lang/String.hashCode:()I";
            }).formatted(slot)).append(" iadd ");
        return code + "ireturn";
    }

    static Object[] arguments(int count) {
        return IntStream.range(0, count).mapToObj(i -> switch (kind(i)) {
            case 'I' -> (Object) (-i);
            case 'J' -> (Object) (long) -i;
            case 'F' -> (Object) (float) -i;
            case 'D' -> (Object) (double) -i;
            default -> Integer.toString(-i);
        }).toArray();
    }

    static String push(int count) {
        var code = new StringBuilder();
        for (int i = 0; i < count; i++)
            code.append(" sipush #").append(-i).append(switch (kind(i)) {
                case 'I' -> "";
                case 'L' -> " invokestatic M=java/lang/Integer.toString:(I)Ljava/lang/String;";
                default -> " i2" + Character.toLowerCase(kind(i) == 'J' ? 'L' : kind(i));
            });
        return code.toString();
    }

    static void check(int count) throws Throwable {
        String type = descriptor(count), receiver = "new C=T dup invokespecial M=T.<init>:()V", pushed = push(count);
        int slots = 1 + IntStream.range(0, count).map(i -> "JD".indexOf(kind(i)) < 0 ? 1 : 2).sum();
        var loader = new Loader(new Asm("I").flags(Asm.INTERFACE).method(Asm.PUBLIC | Asm.ABSTRACT, "virtual", type, null),
            new Asm("T").implement("I").constructor()
                .method(Asm.PUBLIC, "virtual", type, fold(count, 1))
                .method(Asm.PUBLIC | SYNCHRONIZED, "locked", type, fold(count, 1))
                .method(Asm.PUBLIC | Asm.STATIC, "plain", type, fold(count, 0))
                .run(".stack=300" + pushed + " invokestatic M=T.plain:" + type
                    + " " + receiver + pushed + " invokevirtual M=T.virtual:" + type + " iadd"
                    + " " + receiver + pushed + " invokespecial M=T.locked:" + type + " iadd"
                    + " " + receiver + pushed + " invokeinterface I=I.virtual:" + type + " " + slots + " 0 iadd ireturn"));
        Class<?> holder = loader.loadClass("T");
        var lookup = MethodHandles.lookup();
        var signature = MethodType.fromMethodDescriptorString(type, null);
        Object instance = holder.getConstructor().newInstance();
        // The handles come first, so that the interface call finds nothing selected yet.
        say(count, lookup.findVirtual(loader.loadClass("I"), "virtual", signature).bindTo(instance).invokeWithArguments(arguments(count)),
            lookup.findVirtual(holder, "locked", signature).bindTo(instance).invokeWithArguments(arguments(count)),
            lookup.findStatic(holder, "plain", signature).invokeWithArguments(arguments(count)), loader.run("T"));
    }

    public static void main(String[] args) throws Throwable {
        for (int count : new int[] {0, 1, 2, 3, 4, 5, 6, 7, 8, 150}) check(count);
    }
}
