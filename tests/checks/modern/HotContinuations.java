// Compiled code that pins continuations, and that yields again and again from frames of one size whose
// references lie in different places.
// options: --add-exports java.base/jdk.internal.vm=ALL-UNNAMED
// javac: --add-exports java.base/jdk.internal.vm=ALL-UNNAMED
import static support.Check.*;

import jdk.internal.vm.Continuation;
import jdk.internal.vm.ContinuationScope;

public class HotContinuations {
    static final ContinuationScope SCOPE = new ContinuationScope("check");
    static final int ROUNDS = 200_000;
    static long sum;

    static void changePins(int pins, int unpins) {
        for (int i = 0; i < pins; i++) Continuation.pin();
        for (int i = 0; i < unpins; i++) Continuation.unpin();
    }

    static void pinning() {
        for (int i = 0; i < ROUNDS; i++) changePins(2, 2);
        attempt("outside", () -> changePins(0, 1));
        Continuation continuation = new Continuation(SCOPE, () -> {
            for (int i = 0; i < ROUNDS; i++) changePins(2, 2);
            changePins(2, 1);
            attempt("pinned", () -> Continuation.yield(SCOPE));
            changePins(0, 1);
            attempt("unpinned", () -> Continuation.yield(SCOPE));
            explain("once too often", () -> changePins(0, 1));
        });
        while (!continuation.isDone()) continuation.run();
    }

    static long step(int round) {
        long[] first = {round}, second = {3L * round};
        sink = first;
        sink = second;
        long number = 7L * round;
        if (round % 3 == 0) {
            Continuation.yield(SCOPE);
            return first[0] + number;
        }
        Continuation.yield(SCOPE);
        return first[0] ^ second[0];
    }

    static void yielding() {
        Continuation continuation = new Continuation(SCOPE, () -> {
            for (int round = 0; round < ROUNDS; round++) sum += step(round);
        });
        for (int round = 0; !continuation.isDone(); round++) {
            continuation.run();
            if (round % 10_000 == 9_999) System.gc();
        }
        say(sum);
    }

    public static void main(String[] args) {
        pinning();
        yielding();
    }
}
