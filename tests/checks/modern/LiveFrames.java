// The JDK's own walker of locals, operands and monitors: cold, hot, and in frames that lie frozen.
// options: --add-opens=java.base/java.lang=ALL-UNNAMED
import static support.Check.*;

import module java.base;

public class LiveFrames {
    static StackWalker walker;
    static String seen;

    static Object call(String type, String name, Object receiver) {
        try {
            Method method = Class.forName(type).getDeclaredMethod(name);
            method.setAccessible(true);
            return method.invoke(receiver);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    // Only the low half of a primitive slot is specified for an int.
    static String describe(Object frame, String getter, int limit) {
        return Arrays.stream((Object[]) call("java.lang.LiveStackFrame", getter, frame)).limit(limit)
            .map(slot -> slot instanceof String ? slot : (int) (long) call("java.lang.LiveStackFrame$PrimitiveSlot", "longValue", slot))
            .toList().toString();
    }

    static int look(int depth, boolean looks) {
        if (depth > 0) return look(depth - 1, looks);
        if (!looks) return 0;
        Thread.yield();
        System.gc();
        var frame = walker.walk(frames -> frames.filter(f -> f.getMethodName().equals("subject")).findFirst()).orElseThrow();
        seen = describe(frame, "getLocals", 3) + describe(frame, "getStack", 1) + describe(frame, "getMonitors", 9);
        return 1;
    }

    static int subject(String name, int number, String lock, boolean looks) {
        synchronized (lock) {
            return number * 3 + look(40, looks) + name.length() + number + lock.length();
        }
    }

    public static void main(String[] args) throws Exception {
        Method make = Class.forName("java.lang.LiveStackFrame").getMethod("getStackWalker");
        make.setAccessible(true);
        walker = (StackWalker) make.invoke(null);
        for (int round = 0; round < 3; round++) {
            int number = 7 + round;
            say(subject("platform", number, "lock", true), seen);
            start(Thread.ofVirtual(), () -> say(subject("virtual", number, "other lock", true), seen)).join();
            for (int i = 0; i < 50_000; i++) sink = subject("warm", i, "lock", false);
        }
    }
}
