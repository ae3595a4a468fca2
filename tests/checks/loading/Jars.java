// Jars as tools make them, and as they change under a running program. Each has several classes of one package, since only the first takes the library's path.
import static support.Check.*;

import module java.base;
import support.Asm;

public class Jars {
    static final List<String> NAMES = List.of("A", "B", "C", "D");

    static byte[] file(String name, int answer) { return new Asm(text(name.getBytes(StandardCharsets.UTF_8))).run("bipush " + answer + " ireturn").bytes(); }

    interface Filler { void fill(ZipOutputStream zip) throws IOException; }

    static void put(ZipOutputStream zip, String entry, byte[] content) throws IOException {
        zip.putNextEntry(new ZipEntry(entry));
        zip.write(content);
    }

    /** What the filler adds, and then the classes of NAMES in the folder. */
    static byte[] jar(String folder, int answer, Filler filler) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var zip = new ZipOutputStream(bytes)) {
            filler.fill(zip);
            for (String name : NAMES) put(zip, folder + name + ".class", file(folder + name, answer));
            zip.setComment("a comment");
        }
        return bytes.toByteArray();
    }

    static byte[] jar(String folder, int answer) throws IOException { return jar(folder, answer, zip -> {}); }

    static String text(byte[] bytes) { return new String(bytes, StandardCharsets.ISO_8859_1); }

    /** Changes a field of the entry's central header. */
    static byte[] misstate(byte[] jar, String entry, int field, IntUnaryOperator change) {
        int position = text(jar).lastIndexOf(entry) - 46 + field;
        var buffer = ByteBuffer.wrap(jar).order(ByteOrder.LITTLE_ENDIAN);
        return buffer.putInt(position, change.applyAsInt(buffer.getInt(position))).array();
    }

    static void write(String path, byte[] bytes) throws IOException {
        Files.createDirectories(Path.of(path).toAbsolutePath().getParent());
        Files.write(Path.of(path), bytes);
    }

    static void sign(String jar) throws Exception {
        tool("keytool", "-genkeypair", "-keystore", "keys", "-storepass", "secret", "-alias", "test", "-dname", "CN=Test", "-keyalg", "EC");
        tool("jarsigner", "-keystore", "keys", "-storepass", "secret", jar, "test");
        try (var signed = FileSystems.newFileSystem(Path.of(jar))) {
            Files.write(signed.getPath("signed/C.class"), file("signed/C", 2));
        }
    }

    static void tool(String... command) throws Exception {
        command[0] = System.getProperty("java.home") + "/bin/" + command[0];
        require(new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(ProcessBuilder.Redirect.DISCARD).start().waitFor() == 0, command[0]);
    }

    static void prepare() throws Exception {
        write("lib/twice.jar", text(jar("twice/", 1, zip -> put(zip, "twice/X.class", file("twice/C", 2)))).replace("twice/X", "twice/C").getBytes(StandardCharsets.ISO_8859_1));
        write("lib/zip64.jar", jar("zip64/", 1, zip -> { for (int i = 0; i < 66_000; i++) zip.putNextEntry(new ZipEntry(i + "/")); }));
        write("lib/names.jar", jar("names/", 1, zip -> { for (String name : List.of("names/Größe", "names/Aa", "names/BB")) put(zip, name + ".class", file(name, 2)); }));
        write("lib/extra.jar", jar("extra/", 1, zip -> {
            var entry = new ZipEntry("extra/Padded.class");
            entry.setExtra(ByteBuffer.allocate(4004).putShort((short) 0x35D9).putShort(Short.reverseBytes((short) 4000)).array());
            zip.putNextEntry(entry.setCreationTime(FileTime.fromMillis(0)));
            zip.write(file("extra/Padded", 2));
            put(zip, "extra/Empty.class", new byte[0]);
            put(zip, "extra/Folder.class/", new byte[0]);
        }));
        write("lib/sizes.jar", misstate(misstate(misstate(jar("sizes/", 1), "sizes/B", 24, size -> size - 1), "sizes/C", 24, size -> size + 1), "sizes/D", 20, size -> size / 2));
        write("lib/sums.jar", misstate(misstate(jar("sums/", 1), "sums/B", 16, sum -> ~sum), "sums/C", 42, position -> position + 1));
        for (String name : List.of("renamed", "emptied", "deleted", "injected", "signed")) write("lib/" + name + ".jar", jar(name + "/", 1));
        sign("lib/signed.jar");
        write("unsigned.jar", jar("signed/", 2, zip -> put(zip, "signed/Unsigned.class", file("signed/Unsigned", 2))));
        write("cut.jar", Arrays.copyOf(jar("names/", 3), 300));
        for (String name : NAMES) write("here/" + name + ".class", file("here/" + name, 1));
        write("later.jar", jar("here/", 2, zip -> put(zip, "here/Late.class", file("here/Late", 2))));
    }

    static void show(String folder, String names) {
        for (String name : names.split(" ")) see(folder + "." + name.replaceAll("\\P{ASCII}", "?"), () -> {
            Class<?> type = Class.forName(folder + "." + name);
            CodeSource source = type.getProtectionDomain().getCodeSource();
            return Arrays.asList(type.getMethod("run").invoke(null), type.getClassLoader() == null ? "boot" : type.getClassLoader().getName(),
                source == null || source.getLocation() == null ? null : Path.of("").toAbsolutePath().relativize(Path.of(source.getLocation().toURI())), type.getSigners() != null);
        });
    }

    static void observe() throws Exception {
        say(ClassLoader.getSystemClassLoader().getClass().getSimpleName());
        for (String folder : List.of("twice", "zip64", "names", "extra", "sizes", "sums", "signed")) show(folder, "A B C D");
        show("names", "Größe Aa BB");
        show("extra", "Padded Empty Folder");
        show("signed", "Unsigned");
        for (String folder : List.of("renamed", "emptied", "deleted", "injected", "here")) show(folder, "A B");

        write("new.jar", jar("renamed/", 2));
        Files.move(Path.of("new.jar"), Path.of("lib/renamed.jar"), StandardCopyOption.REPLACE_EXISTING);
        write("lib/emptied.jar", new byte[0]);
        Files.delete(Path.of("lib/deleted.jar"));
        Files.delete(Path.of("here/C.class"));
        write("here/Late.class", file("here/Late", 1));
        Method define = ClassLoader.class.getDeclaredMethod("defineClass1", ClassLoader.class, String.class, byte[].class, int.class, int.class, ProtectionDomain.class, String.class);
        define.setAccessible(true);
        for (String name : List.of("injected/C", "injected/D"))
            define.invoke(null, name.endsWith("C") ? null : ClassLoader.getPlatformClassLoader(), name, file(name, 2), 0, file(name, 2).length, null, null);
        for (String folder : List.of("renamed", "emptied", "deleted", "injected", "here")) show(folder, "C D");
        show("here", "Late");

        Class<?> proxy = java.lang.reflect.Proxy.newProxyInstance(Jars.class.getClassLoader(), new Class<?>[] {Runnable.class}, (self, method, arguments) -> null).getClass();
        attempt("a child's proxy", () -> Class.forName(proxy.getName(), false, ClassLoader.getPlatformClassLoader()));
    }

    public static class SystemLoader extends ClassLoader {
        public SystemLoader(ClassLoader parent) { super(parent); }
    }

    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            observe();
            return;
        }
        prepare();
        say(new ProcessBuilder(System.getProperty("java.home") + "/bin/java", "--add-opens=java.base/java.lang=ALL-UNNAMED", "-Xshare:off", "-Djava.system.class.loader=Jars$SystemLoader",
            "-cp", System.getProperty("java.class.path") + ":cut.jar::lib/*:unsigned.jar:later.jar", "Jars", "child").inheritIO().start().waitFor());
    }
}
