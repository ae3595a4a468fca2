// Unsafe on objects, arrays, statics and native memory.
import static support.Check.*;

import module java.base;
import sun.misc.Unsafe;

@SuppressWarnings("removal")
public class UnsafeAccess {
    static class Fields { boolean z; byte b; char c; short s; int i = 1; long l; float f; double d; Object o; static long shared = 5; }
    static class Lazy { static { say("initialized"); } }

    public static void main(String[] args) throws Exception {
        Field instance = Unsafe.class.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        Unsafe unsafe = (Unsafe) instance.get(null);
        Map<String, Long> at = new HashMap<>();
        for (Field field : Fields.class.getDeclaredFields())
            if (!Modifier.isStatic(field.getModifiers())) at.put(field.getName(), unsafe.objectFieldOffset(field));

        Fields x = (Fields) unsafe.allocateInstance(Fields.class);
        say("not constructed", x.i);
        unsafe.putBoolean(x, at.get("z"), true);
        unsafe.putByteVolatile(x, at.get("b"), (byte) -1);
        unsafe.putChar(x, at.get("c"), '\uffff');
        unsafe.putShort(x, at.get("s"), (short) -2);
        unsafe.putFloat(x, at.get("f"), -0.5f);
        unsafe.putDoubleVolatile(x, at.get("d"), 1e300);
        say(x.z, x.b, (int) x.c, x.s, x.f, x.d);
        say(unsafe.getBoolean(x, at.get("z")), unsafe.getByte(x, at.get("b")), (int) unsafe.getCharVolatile(x, at.get("c")),
            unsafe.getShort(x, at.get("s")), unsafe.getFloat(x, at.get("f")), unsafe.getDouble(x, at.get("d")));
        for (int round = 0; round < 2; round++)
            say(unsafe.compareAndSwapInt(x, at.get("i"), 0, -9), unsafe.compareAndSwapLong(x, at.get("l"), 0, 1L << 40),
                unsafe.compareAndSwapObject(x, at.get("o"), null, "set"), x.i, x.l, x.o);

        System.gc();
        unsafe.putObject(x, at.get("o"), new StringBuilder("young in old"));
        churn(64);
        say(x.o);

        Field shared = Fields.class.getDeclaredField("shared");
        say(unsafe.getAndAddLong(unsafe.staticFieldBase(shared), unsafe.staticFieldOffset(shared), 2), Fields.shared);
        attempt("static as instance", () -> unsafe.objectFieldOffset(shared));
        attempt("instance as static", () -> unsafe.staticFieldOffset(Fields.class.getDeclaredField("i")));

        long[] longs = new long[3];
        long memory = unsafe.allocateMemory(8);
        unsafe.setMemory(memory, 8, (byte) 0x81);
        memory = unsafe.reallocateMemory(memory, 1 << 20);
        unsafe.copyMemory(null, memory, longs, unsafe.arrayBaseOffset(long[].class) + unsafe.arrayIndexScale(long[].class), 8);
        unsafe.freeMemory(memory);
        say(longs, unsafe.addressSize(), unsafe.pageSize());
        attempt("too much", () -> unsafe.allocateMemory(1L << 60));

        ByteBuffer swapped = ByteBuffer.allocateDirect(65).order(ByteOrder.BIG_ENDIAN).position(1);
        swapped.asShortBuffer().put(new short[] {1, 2, 3, 4, 5, 6, 7, 8});
        int[] ints = new int[4];
        swapped.asIntBuffer().get(ints);
        swapped.asLongBuffer().get(longs);
        say(ints, longs);

        for (Class<?> type : List.of(Lazy.class, Runnable.class, Number.class, int[].class, int.class, Class.class))
            see("allocate", () -> unsafe.allocateInstance(type).getClass());
        attempt("throw", () -> unsafe.throwException(new IOException()));
    }
}
