// Which file of the class path, the boot path or a module's patches a class comes from, also after others of its package have been loaded.
import static support.Check.*;

import module java.base;
import support.Asm;

public class ClassPath {
    static byte[] file(String entry, int answer) {
        String name = entry.replaceFirst("META-INF/versions/\\d+/", "");
        return new Asm(name).extend(name.endsWith("Orphan") ? "p/Gone" : "java/lang/Object").run("bipush " + answer + " ireturn").bytes();
    }

    /** The classes of a jar answer with its number, plus ten if they are versioned. */
    static byte[] jar(int number, String manifest, boolean stored, String... entries) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var jar = new JarOutputStream(bytes, new Manifest(new ByteArrayInputStream(("Manifest-Version: 1.0\n" + manifest).getBytes())))) {
            for (String name : entries) {
                byte[] file = file(name.replace("Misnamed", "Other"), name.startsWith("META-INF") ? number + 10 : number);
                var entry = new JarEntry(name + ".class");
                if (stored) {
                    var sum = new CRC32();
                    sum.update(file);
                    entry.setMethod(ZipEntry.STORED);
                    entry.setSize(file.length);
                    entry.setCrc(sum.getValue());
                }
                jar.putNextEntry(entry);
                jar.write(file);
            }
        }
        return bytes.toByteArray();
    }

    /** Overwrites what follows the entry's name in its local header. */
    static byte[] damage(byte[] jar, String name) {
        int start = new String(jar, StandardCharsets.ISO_8859_1).indexOf(name) + name.length();
        Arrays.fill(jar, start, start + 20, (byte) -1);
        return jar;
    }

    static void prepare() throws IOException {
        Files.createDirectories(Path.of("folder/p"));
        for (String name : List.of("p/InFolder", "p/AlsoInFolder", "p/Everywhere")) Files.write(Path.of("folder", name + ".class"), file(name, 0));
        Files.createDirectories(Path.of("boot/p"));
        Files.write(Path.of("boot/p/OnBootPath.class"), file("p/OnBootPath", 9));
        Files.write(Path.of("base.jar"), jar(7, "", false, "java/util/Added", "java/util/Stack"));
        Files.write(Path.of("sql.jar"), jar(8, "", false, "java/sql/Added", "java/sql/Time"));
        Files.write(Path.of("1.jar"), jar(1, "Multi-Release: true\nClass-Path: 2.jar\n", false, "p/A1", "p/B1", "p/Everywhere", "p/InJars", "p/Versioned",
            "META-INF/versions/11/p/Versioned", "META-INF/versions/9/p/OnlyVersioned", "META-INF/versions/99/p/Future", "p/OnBootPath"));
        Files.write(Path.of("2.jar"), jar(2, "Sealed: true\n", true, "s/A2", "s/B2", "s/C2", "META-INF/versions/11/s/C2"));
        Files.write(Path.of("3.jar"), "#!/bin/sh\nexit\n".getBytes());
        Files.write(Path.of("3.jar"), damage(jar(3, "Implementation-Title: third\n", false, "p/A3", "p/B3", "p/InJars", "p/OnlyVersioned", "p/Future", "s/A3", "s/B3",
            "q/A3", "q/B3", "q/Damaged", "q/Misnamed", "q/Orphan", "q/C3", "q/Raced0", "q/Raced1", "q/Raced2", "q/Raced3"), "q/Damaged.class"), StandardOpenOption.APPEND);
    }

    static void observe() throws Exception {
        ClassLoader loader = ClassLoader.getSystemClassLoader();
        int count = 0;
        for (String name : ("p.A3 p.B3 p.A1 p.B1 p.InFolder p.AlsoInFolder p.Everywhere p.InJars p.Versioned p.OnlyVersioned p.Future p.OnBootPath p.Gone "
                + "s.A2 s.B2 s.C2 s.A3 s.B3 q.A3 q.B3 q.Damaged q.Misnamed q.Orphan").split(" ")) {
            boolean byLoader = count++ % 2 == 0;
            see(name, () -> {
                Class<?> type = byLoader ? loader.loadClass(name) : Class.forName(name);
                CodeSource source = type.getProtectionDomain().getCodeSource();
                return Arrays.asList(type.getMethod("run").invoke(null), source == null ? null : Path.of(source.getLocation().toURI()).getFileName(),
                    type.getPackage().isSealed(), type.getPackage().getImplementationTitle(), type.getClassLoader() == loader);
            });
        }
        for (String name : "java.util.Added java.util.Stack java.util.Vector java.sql.Date java.sql.Time java.sql.Added java.sql.Types".split(" "))
            say(name, Class.forName(name).getModule(), outcome(() -> Class.forName(name).getMethod("run").invoke(null)));
        Method findLoaded = ClassLoader.class.getDeclaredMethod("findLoadedClass", String.class);
        Method define = ClassLoader.class.getDeclaredMethod("defineClass", String.class, byte[].class, int.class, int.class, ProtectionDomain.class);
        AccessibleObject.setAccessible(new Method[] {findLoaded, define}, true);
        say("asking does not load", findLoaded.invoke(loader, "q.C3"));
        byte[] file = file("q/B3", 3);
        see("defined twice", () -> define.invoke(loader, "q.B3", file, 0, file.length, Class.forName("q.B3").getProtectionDomain()));
        Set<Class<?>> raced = ConcurrentHashMap.newKeySet();
        inParallel(4, id -> { for (int i = 0; i < 4; i++) raced.add(id % 2 == 0 ? Class.forName("q.Raced" + i) : loader.loadClass("q.Raced" + i)); });
        say("raced", raced.size());
    }

    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            observe();
            return;
        }
        prepare();
        say(new ProcessBuilder(System.getProperty("java.home") + "/bin/java", "--add-opens=java.base/java.lang=ALL-UNNAMED", "-Xbootclasspath/a:boot",
            "--patch-module=java.base=nowhere:base.jar", "--patch-module=java.sql=sql.jar",
            "-cp", System.getProperty("java.class.path") + ":folder:nowhere.jar:1.jar:3.jar", "ClassPath", "child").inheritIO().start().waitFor());
    }
}
