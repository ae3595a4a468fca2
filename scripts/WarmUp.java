import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;

/**
 * {@code java WarmUp.java FOLDER SOURCE...} does what most programs and builds do: it compiles, packs, loads and
 * reads the sources. The warm cache that this leaves behind becomes the JDK's own.
 */
public class WarmUp {
    public static void main(String[] arguments) throws Exception {
        Path folder = Path.of(arguments[0]), classes = folder.resolve("classes"), jar = folder.resolve("classes.jar");
        List<String> sources = List.of(arguments).subList(1, arguments.length);
        List<String> options = new ArrayList<>(List.of("-g", "-Xlint:all", "-Xmaxwarns", "1", "-d", classes.toString()));
        options.addAll(sources);
        run("javac", options);
        run("jar", List.of("cf", jar.toString(), "-C", classes.toString(), "."));
        load(jar);
        Files.write(folder.resolve("words.txt"), countWords(sources));
    }

    static void run(String tool, List<String> arguments) {
        var output = new StringWriter();
        var writer = new PrintWriter(output);
        if (ToolProvider.findFirst(tool).orElseThrow().run(writer, writer, arguments.toArray(String[]::new)) != 0)
            throw new IllegalStateException(tool + " failed:\n" + output);
    }

    static void load(Path jar) throws IOException, ClassNotFoundException {
        try (var file = new JarFile(jar.toFile()); var loader = new URLClassLoader(new URL[] {jar.toUri().toURL()})) {
            for (String name : file.stream().map(entry -> entry.getName()).toList())
                if (name.endsWith(".class"))
                    Class.forName(name.replace(".class", "").replace('/', '.'), false, loader).getMethods();
        }
    }

    static List<String> countWords(List<String> sources) throws IOException {
        Pattern word = Pattern.compile("[A-Z]?[a-z]+|\\d+");
        List<String> lines = new ArrayList<>();
        for (String source : sources) lines.addAll(Files.readAllLines(Path.of(source)));
        Map<String, Long> counts = lines.stream()
                .flatMap(line -> word.matcher(line).results())
                .collect(Collectors.groupingBy(match -> match.group().toLowerCase(), TreeMap::new, Collectors.counting()));
        return counts.entrySet().stream()
                .sorted(Map.Entry.comparingByValue())
                .map(entry -> "%-20s %5d".formatted(entry.getKey(), entry.getValue()))
                .toList();
    }
}
