// A JDK starts whose lib/modules is a symbolic link to a file elsewhere, as stores of files by content make it.
import static support.Check.*;

import module java.base;

public class LinkedModules {
    static final Path HOME = Path.of(System.getProperty("java.home"));

    /** Copies what finds the home through its own real path, and links to the rest. */
    static void mirror(Path folder, Path copy) throws IOException {
        Files.createDirectories(copy);
        try (var files = Files.newDirectoryStream(folder)) {
            for (Path file : files) {
                String name = file.getFileName().toString();
                if (name.matches("bin|lib|server")) mirror(file, copy.resolve(name));
                else if (name.matches("java(\\.stock)?|lib(jli|jvm)\\.so")) Files.copy(file, copy.resolve(name), StandardCopyOption.COPY_ATTRIBUTES);
                else if (name.equals("modules")) Files.createSymbolicLink(copy.resolve(name), Files.copy(file, Path.of("0").toAbsolutePath()));
                else Files.createSymbolicLink(copy.resolve(name), file);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        mirror(HOME, Path.of("home"));
        var java = new ProcessBuilder("home/bin/java", "-version").redirectOutput(ProcessBuilder.Redirect.INHERIT).redirectError(ProcessBuilder.Redirect.DISCARD);
        say("status", java.start().waitFor());
    }
}
