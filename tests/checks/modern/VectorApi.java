// The incubating Vector API, cold and hot. The preferred species differs between VMs, so only its results count.
// javac: --add-modules jdk.incubator.vector
// options: --add-modules jdk.incubator.vector
import static jdk.incubator.vector.VectorOperators.*;
import static support.Check.*;

import java.lang.foreign.Arena;
import java.nio.ByteOrder;
import java.util.stream.IntStream;
import jdk.incubator.vector.*;

public class VectorApi {
    static long dot(VectorSpecies<Integer> species, int[] a, int[] b) {
        long sum = 0;
        for (int i = 0; i < a.length; i += species.length()) {
            var inside = species.indexInRange(i, a.length);
            sum += IntVector.fromArray(species, a, i, inside).mul(IntVector.fromArray(species, b, i, inside)).reduceLanes(ADD);
        }
        return sum;
    }

    public static void main(String[] args) {
        int[] a = IntStream.range(0, 101).map(i -> i * 37 % 101 - 50).toArray(), b = IntStream.range(0, 101).toArray();
        long sum = 0;
        for (int i = 0; i < 2000; i++) sum += dot(IntVector.SPECIES_PREFERRED, a, b) + dot(IntVector.SPECIES_256, b, b);
        say(sum, dot(IntVector.SPECIES_MAX, a, a), ByteVector.SPECIES_PREFERRED.length() >= 8, DoubleVector.SPECIES_PREFERRED.length() >= 1);

        var ints = IntVector.fromArray(IntVector.SPECIES_256, a, 3);
        say(ints.compress(ints.lt(0)), ints.rearrange(VectorShuffle.iota(IntVector.SPECIES_256, 7, -1, true)), ints.lanewise(BIT_COUNT));
        say(IntVector.fromArray(IntVector.SPECIES_128, a, 0, b, 9), ints.reinterpretAsBytes().reduceLanes(MAX), ints.lt(0).toLong());
        var floats = (FloatVector) ints.convert(I2F, 0);
        say(floats.fma(0.5f, 1f), floats.sqrt(), floats.abs().pow(2).add(0.5f).convert(F2I, 0), floats.convertShape(F2D, DoubleVector.SPECIES_256, 1));
        try (var arena = Arena.ofConfined()) {
            var segment = arena.allocate(32);
            ints.intoMemorySegment(segment, 0, ByteOrder.BIG_ENDIAN);
            say(ShortVector.fromMemorySegment(ShortVector.SPECIES_128, segment, 16, ByteOrder.LITTLE_ENDIAN));
            attempt("past the end", () -> ints.intoMemorySegment(segment, 1, ByteOrder.BIG_ENDIAN));
        }
        attempt("division by zero", () -> ints.div(0));
    }
}
