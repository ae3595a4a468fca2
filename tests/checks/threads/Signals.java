// Handling, raising and refusing signals.
// exit: 143
import static support.Check.*;

import module java.base;
import sun.misc.Signal;
import sun.misc.SignalHandler;

public class Signals {
    public static void main(String[] args) throws Exception {
        for (String name : List.of("HUP", "INT", "TERM", "USR1", "CHLD", "WINCH", "CONT", "IO", "CLD", "NOSUCH", "int"))
            see(name, () -> new Signal(name).getNumber());
        for (String name : List.of("SEGV", "QUIT", "FPE", "KILL"))
            attempt("handle " + name, () -> Signal.handle(new Signal(name), _ -> {}));

        var arrived = new LinkedBlockingQueue<String>();
        SignalHandler handler = signal -> arrived.add(signal + " on " + Thread.currentThread().getName());
        var resized = new Signal("WINCH");
        say("at first", Signal.handle(resized, handler));
        for (int i = 0; i < 3; i++) Signal.raise(resized);
        for (int i = 0; i < 3; i++) say(arrived.take());
        say("the handler comes back", Signal.handle(resized, SignalHandler.SIG_IGN) == handler, Signal.handle(resized, SignalHandler.SIG_DFL));

        var pipe = Pipe.open();
        pipe.source().close();
        attempt("a broken pipe is an exception", () -> pipe.sink().write(ByteBuffer.allocate(1)));

        Runtime.getRuntime().addShutdownHook(new Thread(() -> say("the hook runs")));
        Signal.raise(new Signal("TERM"));
        Thread.sleep(Long.MAX_VALUE);
    }
}
