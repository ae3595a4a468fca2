import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.ClassNameFilter;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.*;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * `PACKAGE LEFT_OUT` runs a package's tests, but for those in whose JUnit identifier that pattern is found, and counts
 * the outcomes in each class. Failures and each class's processor time go to standard error.
 */
public class RunTests implements TestExecutionListener {
    final Map<String, Integer> outcomes = new TreeMap<>(), totals = new TreeMap<>();
    long nanos;

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        var path = test.getUniqueIdObject().getSegments();
        if (path.size() == 1) return;
        String name = path.get(1).getValue();
        result.getThrowable().ifPresent(error -> System.err.println(test.getUniqueId() + ": " + error));
        if (test.isTest() || result.getThrowable().isPresent()) {
            outcomes.merge(name + " " + result.getStatus(), 1, Integer::sum);
            totals.merge(result.getStatus().toString(), 1, Integer::sum);
        }
        if (path.size() == 2) {
            long before = nanos;
            nanos = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
            System.err.println((nanos - before) / 1_000_000 + " ms " + name);
        }
    }

    public static void main(String[] arguments) {
        PrintStream out = System.out;
        System.setOut(new PrintStream(OutputStream.nullOutputStream()));
        Pattern leftOut = Pattern.compile(arguments[1]);
        PostDiscoveryFilter wanted = test -> FilterResult.includedIf(!leftOut.matcher(test.getUniqueId().toString()).find());
        var request = LauncherDiscoveryRequestBuilder.request()
            .selectors(DiscoverySelectors.selectPackage(arguments[0]))
            .filters(ClassNameFilter.includeClassNamePatterns("[^$_]*Test"), wanted);
        RunTests listener = new RunTests();
        LauncherFactory.create().execute(request.build(), listener);
        listener.outcomes.forEach((name, count) -> out.println(name + " " + count));
        out.println(listener.totals);
        System.exit(0);
    }
}
