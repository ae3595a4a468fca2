import java.util.ArrayList;
import java.util.List;

/**
 * A leak: what is kept in a list cannot be collected, so the old generation fills, collections free less and less, and
 * the program ends with an OutOfMemoryError. The page is written all the same, and names the line that allocates.
 *
 * <pre>carafe inspect -Xmx16m -cp build/examples OutOfMemory</pre>
 */
public class OutOfMemory {
    public static void main(String[] arguments) {
        List<byte[]> forgotten = new ArrayList<>();
        while (true) forgotten.add(new byte[24 * 1024]);
    }
}
