// sun.misc.Unsafe as Netty, Lucene, Kryo, Caffeine and Spark use it, hot enough to be compiled.
// options: --sun-misc-unsafe-memory-access=allow
import static support.Check.*;

import module java.base;
import sun.misc.Unsafe;

@SuppressWarnings("removal")
public class UnsafeInLibraries {
    static final Unsafe U = (Unsafe) outcome(() -> { Field f = Unsafe.class.getDeclaredField("theUnsafe"); f.setAccessible(true); return f.get(null); });
    record Point(int x) {}
    static class Cell { volatile long count; Object next; final int fixed = Integer.parseInt("1"); }

    static long offset(Class<?> type, String name) throws Exception { return U.objectFieldOffset(type.getDeclaredField(name)); }

    // The base is an array or null.
    static long mix(Object base, long start, int words) {
        long hash = 0;
        for (int i = 0; i < words; i++) U.putLong(base, start + 8L * i, U.getLong(base, start + 8L * i) * 31 + i);
        for (int i = 0; i < words; i++) hash ^= U.getLong(base, start + 8L * i);
        return hash;
    }

    // The int wraps around halfway, so the addresses are no run.
    static int wrapping(long address, int start, int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) sum += U.getByte(address + (long) (start + i));
        return sum;
    }

    public static void main(String[] args) throws Throwable {
        ByteBuffer direct = ByteBuffer.allocateDirect(1024).order(ByteOrder.nativeOrder());
        long address = U.getLong(direct, offset(Buffer.class, "address")), hash = 0;
        byte[] bytes = new byte[1024];
        for (int i = 0; i < 20_000; i++) hash += mix(null, address + i % 8, 100) + mix(bytes, Unsafe.ARRAY_BYTE_BASE_OFFSET + i % 8, 100);
        say(hash, direct.equals(ByteBuffer.wrap(bytes)));
        U.invokeCleaner(direct);
        attempt("cleaning a slice", () -> U.invokeCleaner(ByteBuffer.allocateDirect(8).slice()));

        Path sparse = Files.createTempFile("sparse", null);
        try (var file = FileChannel.open(sparse, StandardOpenOption.READ, StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE); var arena = Arena.ofConfined()) {
            long middle = file.map(FileChannel.MapMode.READ_WRITE, 0, (1L << 32) + 4096, arena).address() + (1L << 31);
            U.setMemory(middle + Integer.MIN_VALUE, 100, (byte) 1);
            U.setMemory(middle + Integer.MAX_VALUE - 99, 200, (byte) 3);
            int sum = 0;
            for (int i = 0; i < 50_000; i++) sum += wrapping(middle, Integer.MAX_VALUE - i % 100, 100);
            say(sum);
        }

        Cell cell = new Cell();
        long count = offset(Cell.class, "count"), next = offset(Cell.class, "next");
        inParallel(4, _ -> { for (int i = 0; i < 50_000; i++) { U.getAndAddLong(cell, count, 1); U.getAndSetObject(cell, next, new int[] {i}); } });
        U.putInt(cell, offset(Cell.class, "fixed"), 9);
        say(cell.count, cell.next, cell.fixed);

        Object[] ring = new Object[64];
        for (int i = 0; i < 300_000; i++) U.putOrderedObject(ring, Unsafe.ARRAY_OBJECT_BASE_OFFSET + (long) (i & 63) * Unsafe.ARRAY_OBJECT_INDEX_SCALE, new long[] {i, 0, 0, 0}.clone());
        System.gc();
        say(ring[0], ring[63]);

        Field trusted = MethodHandles.Lookup.class.getDeclaredField("IMPL_LOOKUP");
        var lookup = (MethodHandles.Lookup) U.getObject(U.staticFieldBase(trusted), U.staticFieldOffset(trusted));
        say((byte[]) lookup.findGetter(String.class, "value", byte[].class).invokeExact("ab"), U.getByte("\u20ac", offset(String.class, "coder")));
        attempt("a record's field", () -> offset(Point.class, "x"));
        attempt("an abstract instance", () -> U.allocateInstance(AbstractList.class));
        attempt("too much memory", () -> U.allocateMemory(Long.MAX_VALUE - 64));
        attempt("a checked exception", () -> U.throwException(new IOException()));
    }
}
