// Stack maps with many frames of many locals: the verdict is HotSpot's, and the memory follows the method's size.
import static support.Check.*;

import module java.base;
import support.Asm;
import support.Loader;

public class LargeStackMaps {
    static final boolean IS_CARAFE = System.getProperty("java.vm.name").startsWith("Carafe");
    /** HotSpot would need gigabytes and minutes for the full size. */
    static final int SIZE = IS_CARAFE ? 10_000 : 100;
    static final String[] TYPES = {"T", "I", "F", "J", "N", "java/lang/String", "java/lang/Object"};
    static final String[] STORES = {"iconst_0 wide istore", "fconst_0 wide fstore", "lconst_0 wide lstore", "aconst_null wide astore",
        "ldc_w 'text wide astore", "new C=java/lang/Object dup invokespecial M=java/lang/Object.<init>:()V wide astore"};

    static Object verdict(String code) { return outcome(() -> new Loader(new Asm("T").run(code)).initialize("T")); }

    static String each(int count, IntFunction<String> words) { return IntStream.range(0, count).mapToObj(words).collect(Collectors.joining(" ", " ", " ")); }

    static long peakMegabytes() throws IOException {
        return Long.parseLong(Files.readString(Path.of("/proc/self/status")).replaceAll("(?s).*VmHWM:\\s*(\\d+).*", "$1")) / 1024;
    }

    /** Stores, jumps and handlers whose frames differ in a few locals, far up in a long list. */
    static String randomMethod(Random random) {
        int base = new int[] {0, 6, 62, 510, 4094}[random.nextInt(5)];
        Supplier<String> type = () -> TYPES[random.nextBoolean() ? 0 : random.nextInt(TYPES.length)];
        Supplier<String> locals = () -> "T,".repeat(base) + type.get() + "," + type.get() + "," + type.get();
        Supplier<String> stores = () -> each(random.nextInt(5), _ -> STORES[random.nextInt(STORES.length)] + " #" + (base + random.nextInt(4)));
        return ".locals=" + (base + 8) + " .catch=from,to,handler,any" + stores.get() + "iconst_0 ifeq @first" + stores.get()
            + "first: .frame=" + locals.get() + "| from: nop" + stores.get() + "iconst_0 ifeq @second to:" + stores.get()
            + "second: " + (random.nextBoolean() ? ".chop=" + random.nextInt(4) : ".append=" + type.get()) + stores.get()
            + "iconst_0 ifeq @" + (random.nextBoolean() ? "first" : "second") + " iconst_0 ireturn handler: .frame="
            + (random.nextInt(4) == 0 ? locals.get() : "") + "|java/lang/Throwable athrow";
    }

    public static void main(String[] arguments) throws Exception {
        var random = new Random(1);
        for (int line = 0; line < 10; line++) say(each(100, _ -> verdict(randomMethod(random)) == VerifyError.class ? "-" : "+"));

        long before = peakMegabytes();
        String wide = ".locals=" + 6 * SIZE + " nop top: .frame=" + "T,".repeat(SIZE) + "T| nop", end = " iconst_0 ireturn";
        say("appends", verdict(wide + each(SIZE, _ -> ".append=T,T,T nop") + end));
        say("appends and chops", verdict(wide + each(SIZE, _ -> ".append=T nop .chop=1 nop") + end));
        say("jumps", verdict(wide + each(SIZE / 2, _ -> "iconst_0 ifeq @top") + end));
        say("one wrong", verdict(wide + each(SIZE, i -> ".append=T,T," + (i == SIZE - 1 ? "I" : "T") + " nop") + end));
        say("small", !IS_CARAFE || peakMegabytes() - before < 200);

        String handlers = each(6 * SIZE, _ -> ".catch=from,to,handler,any") + "from:" + each(SIZE, _ -> "iconst_0 istore_0 fconst_0 fstore_0");
        Object refusal = verdict(handlers + "to:" + end + " handler: .frame=|java/lang/Throwable athrow");
        say("too complex", !IS_CARAFE || refusal == VerifyError.class);
    }
}
