import com.microsoft.gctoolkit.event.jvm.JVMEvent;
import com.microsoft.gctoolkit.io.SingleGCLogFile;
import com.microsoft.gctoolkit.message.*;
import com.microsoft.gctoolkit.parser.*;
import java.nio.file.Path;
import java.util.List;

/** Prints, for each log, a line with the kind of every event that GCToolKit finds in it. */
public class ReadLogs {
    static final class Printer implements JVMEventChannel {
        @Override public void registerListener(JVMEventChannelListener listener) {}
        @Override public void publish(ChannelName name, JVMEvent event) { System.out.print(" " + event.getClass().getSimpleName()); }
        @Override public void close() {}
    }

    public static void main(String[] paths) throws Exception {
        for (String path : paths) {
            var log = new SingleGCLogFile(Path.of(path));
            for (GCLogParser parser : List.of(new GenerationalHeapParser(), new CMSTenuredPoolParser(),
                     new PreUnifiedG1GCParser(), new UnifiedGenerationalParser(), new UnifiedG1GCParser())) {
                if (!parser.accepts(log.diary())) continue;
                parser.diary(log.diary());
                parser.publishTo(new Printer());
                try (var lines = log.stream()) {
                    lines.forEach(parser::receive);
                }
            }
            System.out.println();
        }
    }
}
