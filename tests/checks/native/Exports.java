// The JDK's libraries bind every symbol when they are opened, so the VM must export all that they import.
import static support.Check.*;

import module java.base;

public class Exports {
    static Set<String> symbols(String which, List<Path> libraries) throws Exception {
        List<String> command = new ArrayList<>(List.of("nm", "--dynamic", which));
        libraries.forEach(library -> command.add(library.toString()));
        String listing = new String(new ProcessBuilder(command).start().getInputStream().readAllBytes());
        return Pattern.compile("\\b(JVM|JNI|jio)_\\w+").matcher(listing).results().map(MatchResult::group).collect(Collectors.toCollection(TreeSet::new));
    }

    public static void main(String[] args) throws Exception {
        Path folder = Path.of(System.getProperty("java.home"), "lib");
        Set<String> missing = symbols("--undefined-only", Files.list(folder).filter(file -> file.toString().endsWith(".so")).toList());
        say("imported", missing.size());
        missing.addAll(List.of("JNI_CreateJavaVM", "JNI_GetCreatedJavaVMs", "JNI_GetDefaultJavaVMInitArgs"));
        missing.removeAll(symbols("--defined-only", List.of(folder.resolve("server/libjvm.so"))));
        say("missing", missing);
    }
}
