// java.lang.reflect.Array: every conversion, and the order in which bad arguments are noticed.
import static support.Check.*;

import java.lang.reflect.Array;

public class ReflectedArrays {
    public static void main(String[] args) {
        Object[] values = {true, (byte) -1, 'a', (short) -2, -3, Long.MAX_VALUE, 0.5f, 0.25, "text", null};
        Class<?>[] types = {boolean.class, byte.class, char.class, short.class, int.class, long.class, float.class, double.class, String.class};
        for (Class<?> type : types) {
            Object array = Array.newInstance(type, 1);
            for (Object value : values) see(type + " = " + value, () -> { Array.set(array, 0, value); return Array.get(array, 0); });
            say(outcome(() -> Array.getBoolean(array, 0)), outcome(() -> Array.getByte(array, 0)), outcome(() -> Array.getChar(array, 0)),
                outcome(() -> Array.getShort(array, 0)), outcome(() -> Array.getInt(array, 0)), outcome(() -> Array.getLong(array, 0)),
                outcome(() -> Array.getFloat(array, 0)), outcome(() -> Array.getDouble(array, 0)));
            see("setShort", () -> { Array.setShort(array, 0, (short) -7); return Array.get(array, 0); });
            see("setFloat", () -> { Array.setFloat(array, 0, 1.5f); return Array.get(array, 0); });
            for (int index : new int[] {-1, 1}) explain("index", () -> Array.get(array, index));
            attempt("index and type", () -> Array.set(array, 1, new Object()));
        }
        explain("not an array", () -> Array.getLength("text"));
        attempt("null", () -> Array.getLength(null));
        explain("negative", () -> Array.newInstance(int.class, -2));
        explain("negative later", () -> Array.newInstance(int.class, 0, -3));
        attempt("void", () -> Array.newInstance(void.class, 1));
        attempt("no class", () -> Array.newInstance(null, 1));
        explain("no dimensions", () -> Array.newInstance(int.class));
        see("nested", () -> Array.newInstance(long[].class, 2, 1));
        Class<?> deepest = Array.newInstance(int.class, new int[255]).getClass();
        attempt("256 dimensions", () -> Array.newInstance(deepest, 1));
        attempt("256 dimensions at once", () -> Array.newInstance(int[].class, new int[255]));
    }
}
