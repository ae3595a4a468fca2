// The objects that exist before a program starts behave like any others: they keep their identity, and what is
// stored in them lives and dies as usual.
// options: -Xmx48m --add-opens=java.base/java.lang=ALL-UNNAMED
import static support.Check.*;

import module java.base;
import java.lang.module.Configuration;
import java.util.jar.Attributes;

public class ImmortalObjects {
    static void identities() {
        say("boxes", Integer.valueOf(127) == Integer.valueOf("127"), Long.valueOf(-128) == Long.valueOf("-128"),
            Character.valueOf('a') == (Character) "a".charAt(0), Byte.valueOf((byte) 3) == Byte.valueOf("3"));
        say("strings", Boolean.toString(true) == "true", new String("null").intern() == String.valueOf((Object) null),
            Object.class.getModule().getName() == "java.base", "".hashCode(), "null".hashCode(), "java.base".hashCode());
        say("empty", List.of() == List.copyOf(new ArrayList<>()), Set.of() == Set.copyOf(new HashSet<>()),
            ModuleLayer.boot().parents().get(0) == ModuleLayer.empty(),
            ModuleLayer.boot().configuration().parents().get(0) == Configuration.empty());
        say("locales", Locale.of("en", "US") == Locale.US, new Attributes.Name("main-class").equals(Attributes.Name.MAIN_CLASS));
        for (var requires : new TreeSet<>(java.sql.Date.class.getModule().getDescriptor().requires()))
            say(requires.name(), requires.modifiers().contains(ModuleDescriptor.Requires.Modifier.TRANSITIVE),
                requires.modifiers().contains(ModuleDescriptor.Requires.Modifier.MANDATED));
        say("modules", int[].class.getModule(), String[][].class.getModule() == Thread.class.getModule(),
            ImmortalObjects.class.getModule() == ClassLoader.getSystemClassLoader().getUnnamedModule());
    }

    static void hashes() {
        Object[] old = {String.class, int[].class, "true", Integer.valueOf(1), Object.class.getModule(), ModuleLayer.boot()};
        int[] before = Arrays.stream(old).mapToInt(System::identityHashCode).toArray();
        for (Object each : old) synchronized (each) { churn(10); }
        System.gc();
        say("hashes kept", Arrays.equals(before, Arrays.stream(old).mapToInt(System::identityHashCode).toArray()));
        var taken = new HashSet<Integer>();
        for (Class<?> type : List.of(Object.class, String.class, Class.class, System.class, Thread.class)) taken.add(type.hashCode());
        say("new hashes differ", IntStream.range(0, 2000).filter(i -> taken.contains(new Object().hashCode())).count() < 3);
    }

    static void stores() throws Exception {
        Field slot = ModuleLayer.class.getDeclaredField("modules");
        slot.setAccessible(true);
        ModuleLayer holder = ModuleLayer.empty();
        slot.set(holder, new HashSet<>(Set.of("young")));
        var weak = new WeakReference<>(slot.get(holder));
        var toImmortal = new WeakReference<>(ModuleLayer.boot());
        for (int round = 0; round < 3; round++) {
            churn(60);
            System.gc();
        }
        say("held", slot.get(holder), weak.get() == slot.get(holder), toImmortal.get() == ModuleLayer.boot());
        slot.set(holder, null);
        say("let go", collectUntil(() -> weak.refersTo(null)));
    }

    // Compressing pins its arrays.
    static void pins() throws Exception {
        Field value = String.class.getDeclaredField("value");
        value.setAccessible(true);
        var checksum = new Adler32();
        checksum.update((byte[]) value.get("true"));
        say("pinned", checksum.getValue());
    }

    @SuppressWarnings("deprecation")
    static void packages() throws Exception {
        say("unused package", Package.getPackage("javax.crypto"), Arrays.stream(Package.getPackages()).anyMatch(each -> each.getName().equals("javax.crypto")));
        Class<?> format = Class.forName("java.text.DecimalFormat", false, null);
        say("loaded", Package.getPackage("java.text"), "of a supertype", Class.forName("java.time.LocalDate", false, null).getInterfaces()[0].getPackage(), format.getPackage());
    }

    public static void main(String[] args) throws Exception {
        packages();
        identities();
        hashes();
        stores();
        pins();
    }
}
