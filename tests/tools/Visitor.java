// An agent that is loaded into a running program.
import java.lang.instrument.Instrumentation;

public class Visitor {
    public static void agentmain(String options, Instrumentation instrumentation) {
        boolean hasContext = Thread.currentThread().getContextClassLoader() == ClassLoader.getSystemClassLoader();
        System.out.println("visited with " + options + " " + hasContext + " " + instrumentation.getObjectSize(new int[1]));
    }
}
