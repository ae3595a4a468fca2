import java.lang.management.ManagementFactory;

/** Prints what each argument asks about: a few facts by name, or else a system property. */
public class Show {
    public static void main(String[] questions) throws Exception {
        for (String question : questions) {
            System.out.println(switch (question) {
                case "arguments" -> ManagementFactory.getRuntimeMXBean().getInputArguments();
                case "processors" -> Runtime.getRuntime().availableProcessors();
                case "boot" -> Class.forName("OnBootPath").getClassLoader() == null;
                case "assertions" -> Show.class.desiredAssertionStatus() + " "
                        + Class.forName("shop.Till").desiredAssertionStatus() + " "
                        + String.class.desiredAssertionStatus();
                case "opens" -> String.class.getModule().isOpen("java.lang", Show.class.getModule());
                case "maps" -> java.nio.file.Files.lines(java.nio.file.Path.of("/proc/self/maps"))
                        .filter(line -> line.endsWith("/libjvm.so"))
                        .map(line -> line.substring(line.indexOf('/')))
                        .distinct().toList();
                default -> System.getProperty(question);
            });
        }
    }
}
