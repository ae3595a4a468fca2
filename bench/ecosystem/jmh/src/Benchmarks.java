package sample;

import java.util.*;
import java.util.concurrent.ConcurrentHashMap;
import org.openjdk.jmh.annotations.*;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;

@State(Scope.Benchmark)
@BenchmarkMode(Mode.SingleShotTime)
@Fork(1)
@Warmup(iterations = 3, batchSize = 1_000_000)
@Measurement(iterations = 3, batchSize = 1_000_000)
@OutputTimeUnit(java.util.concurrent.TimeUnit.NANOSECONDS)
public class Benchmarks {
    final Map<Integer, Integer> counts = new ConcurrentHashMap<>();
    int number = 12345;

    @Benchmark
    public long[] allocate() {
        return new long[100];
    }

    @Benchmark
    public String concatenate() {
        return "order " + number++ + " of " + counts.size();
    }

    @Benchmark
    @Threads(2)
    public int count() {
        return counts.merge(number++ & 1023, 1, Integer::sum);
    }

    public static void main(String[] arguments) throws Exception {
        var options = new OptionsBuilder().verbosity(VerboseMode.SILENT).shouldFailOnError(true).addProfiler("gc");
        for (RunResult result : new Runner(options.build()).run()) {
            String name = result.getParams().getBenchmark();
            System.out.println(name + ": " + result.getPrimaryResult().getSampleCount() + " samples");
            // Were JMH's black hole to let the compiler drop the array, every figure that JMH gives would be wrong.
            if (name.endsWith("allocate")) {
                double bytes = result.getSecondaryResults().get("gc.alloc.rate.norm").getStatistics().getMin();
                System.out.println("a consumed result is computed: " + (bytes > 800e6));
            }
        }
    }
}
