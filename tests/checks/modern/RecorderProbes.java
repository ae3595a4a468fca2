// What libraries do before they rely on the Flight Recorder. Each must get an answer or the library's refusal.
import static support.Check.*;

import java.lang.management.ManagementFactory;
import jdk.jfr.*;
import jdk.jfr.consumer.RecordingStream;

public class RecorderProbes {
    @Name("check.Tick")
    static class Tick extends Event { @Label("Count") int count; }

    static void probe(String label, Action action) {
        Throwable thrown = thrown(action);
        say(label, thrown == null || !FlightRecorder.isAvailable() && (thrown instanceof IllegalStateException || thrown instanceof InternalError) ? "goes on" : thrown);
    }

    public static void main(String[] args) {
        say(FlightRecorder.isInitialized());
        Tick tick = new Tick();
        for (int i = 0; i < 100_000; i++) {
            tick.begin();
            tick.count = i;
            if (tick.shouldCommit()) tick.commit();
        }
        say(tick.isEnabled());
        probe("register", () -> FlightRecorder.register(Tick.class));
        probe("periodic", () -> FlightRecorder.addPeriodicEvent(Tick.class, () -> {}));
        probe("listener", () -> FlightRecorder.addListener(new FlightRecorderListener() {}));
        probe("type", () -> EventType.getEventType(Tick.class));
        probe("configurations", Configuration::getConfigurations);
        probe("recorder", FlightRecorder::getFlightRecorder);
        probe("recording", () -> new Recording().close());
        probe("stream", () -> new RecordingStream().close());
        probe("beans", () -> ManagementFactory.getPlatformMBeanServer().queryNames(null, null));
    }
}
