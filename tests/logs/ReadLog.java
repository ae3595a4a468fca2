import com.microsoft.gctoolkit.event.jvm.JVMEvent;
import com.microsoft.gctoolkit.io.SingleGCLogFile;
import com.microsoft.gctoolkit.message.*;
import com.microsoft.gctoolkit.parser.*;
import java.nio.file.Path;
import java.util.*;

/** Prints the kind of every event that GCToolKit finds in a log. */
public class ReadLog {
    static final class Printer implements JVMEventChannel {
        final Set<Object> fromEarlierParsers = new HashSet<>(), seen = new HashSet<>();
        @Override public void registerListener(JVMEventChannelListener listener) {}

        // Two parsers report the pauses of CMS. One parser may report two that look alike, within a millisecond.
        @Override
        public void publish(ChannelName name, JVMEvent event) {
            String kind = event.getClass().getSimpleName();
            Object key = List.of(kind, event.getDateTimeStamp().toString(), event.getDuration());
            if (!fromEarlierParsers.contains(key)) System.out.println(kind);
            seen.add(key);
        }

        @Override public void close() {}
    }

    public static void main(String[] args) throws Exception {
        var log = new SingleGCLogFile(Path.of(args[0]));
        var printer = new Printer();
        for (GCLogParser parser : List.of(new GenerationalHeapParser(), new CMSTenuredPoolParser(),
                 new PreUnifiedG1GCParser(), new UnifiedGenerationalParser(), new UnifiedG1GCParser())) {
            if (!parser.accepts(log.diary())) continue;
            printer.fromEarlierParsers.addAll(printer.seen);
            parser.diary(log.diary());
            parser.publishTo(printer);
            try (var lines = log.stream()) {
                lines.forEach(parser::receive);
            }
        }
    }
}
