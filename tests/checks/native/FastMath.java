// A library whose loading changes how the processor treats subnormal numbers must not change Java's arithmetic.
// native: fastmath.c
import static support.Check.*;

public class FastMath {
    static volatile double tiny = Double.MIN_NORMAL;

    public static void main(String[] args) {
        System.loadLibrary("fastmath");
        say(tiny / 4, tiny / 4 > 0, (float) (tiny / tiny) * Float.MIN_VALUE);
    }
}
