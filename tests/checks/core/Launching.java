// What the command line means to the library (assertions, properties), and how a failed start is reported.
import static support.Check.*;

import module java.base;

public class Launching {
    public static void main(String[] args) throws Exception {
        if (args.length > 0) { child(args[0]); return; }
        for (String options : List.of("-da", "-ea", "-esa", "-ea:...", "-ea -da:Launching", "-ea:Launching -da:...", "-ea:java... -da:java.util...",
                "-da:java.util.List -ea:java.util... -ea:support...", "-ea:java.ut... -ea:Launching -da:Launching"))
            launch(options, "assertions");
        launch("-Dtext=a=b -Dempty -Djava.library.path=/here -Djava.vm.specification.version=1 -XX:MaxDirectMemorySize=1m", "properties");
        launch("--add-modules=no.such.module", "properties");
        launch("-Djava.system.class.loader=NoSuchLoader", "properties");
    }

    static void launch(String options, String mode) throws Exception {
        List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java", "-Xshare:off"));
        command.addAll(List.of(options.split(" ")));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), "Launching", mode));
        Process child = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD).start();
        say(options, child.inputReader().lines().toList(), child.waitFor());
    }

    static void child(String mode) {
        if (mode.equals("assertions")) {
            List<Class<?>> types = List.of(Launching.class, support.Check.class, String.class, List.class, Future.class, int.class);
            say(types.stream().map(Class::desiredAssertionStatus).toList());
            Launching.class.getClassLoader().setClassAssertionStatus("Unrelated", true); // copies the VM's rules
            say(types.stream().map(Class::desiredAssertionStatus).toList());
            return;
        }
        for (String key : List.of("text", "empty", "java.library.path", "java.vm.specification.version", "java.vm.version"))
            say(key, System.getProperty(key));
        attempt("direct memory", () -> ByteBuffer.allocateDirect(2 << 20));
    }
}
