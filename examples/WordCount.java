import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Prints the five most frequent long words of a text file, and the name of the VM that counted them. */
public class WordCount {
    public static void main(String[] arguments) throws IOException {
        Pattern.compile("\\p{L}{5,}").matcher(Files.readString(Path.of(arguments[0]))).results()
                .collect(groupingBy(word -> word.group().toLowerCase(), TreeMap::new, counting()))
                .entrySet().stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                .limit(5)
                .forEach(entry -> System.out.printf("%4d %s%n", entry.getValue(), entry.getKey()));
        System.out.println("counted by " + System.getProperty("java.vm.name"));
    }
}
