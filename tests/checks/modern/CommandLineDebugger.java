// jdb launches a program, stops in it, and sets a variable that changes its result.
import static support.Check.*;

import module java.base;

class Invoice {
    static int total(int price, int count) {
        int sum = price * count;
        return sum;
    }

    public static void main(String[] args) throws IOException {
        Files.writeString(Path.of(args[0]), "total " + total(6, 7));
    }
}

public class CommandLineDebugger {
    static Process jdb;

    // Gives the first match of the pattern in what follows the command.
    static String ask(String command, String pattern) throws IOException {
        jdb.outputWriter().write(command + "\n");
        jdb.outputWriter().flush();
        return expect(pattern);
    }

    static String expect(String pattern) throws IOException {
        StringBuilder text = new StringBuilder();
        Matcher matcher = Pattern.compile(pattern, Pattern.DOTALL).matcher(text);
        for (int next; !matcher.reset().find(); text.append((char) next)) require((next = jdb.inputReader().read()) >= 0, text.toString());
        return matcher.group(1);
    }

    public static void main(String[] args) throws Exception {
        Path result = Files.createTempFile("invoice", ".txt");
        jdb = new ProcessBuilder(System.getProperty("java.home") + "/bin/jdb", "-classpath", System.getProperty("java.class.path"), "Invoice", result.toString())
            .redirectErrorStream(true).start();
        try {
            String prompt = ".*main\\[1\\] ";
            say(ask("stop in Invoice.total", "(Deferring breakpoint).*> "));
            say(ask("run", "(Invoice.total\\(\\), line=\\d+) " + prompt));
            say(ask("print price * count", "(= \\d+)\\s" + prompt));
            say(ask("set count = 10", "(= 10 = \\d+)\\s" + prompt));
            say(ask("next", "(line=\\d+) " + prompt));
            say(ask("locals", "(sum = \\d+)\\s" + prompt));
            say(ask("cont", "(The application exited)"), jdb.waitFor(), Files.readString(result));
        } finally {
            jdb.descendants().forEach(ProcessHandle::destroyForcibly);
            jdb.destroyForcibly();
            Files.delete(result);
        }
    }
}
