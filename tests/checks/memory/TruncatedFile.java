// Touching a mapped file beyond its end is an InternalError, in cold code and in hot. HotSpot's may come late.
import static support.Check.*;

import module java.base;

public class TruncatedFile {
    static final int SIZE = 1 << 16;
    static final VarHandle INTS = MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.nativeOrder());
    static final ByteBuffer ZEROS = ByteBuffer.allocate(SIZE);
    static final int[] TABLE = new int[256];
    static final boolean IS_PROMPT = System.getProperty("java.vm.name").contains("Carafe");
    static long total;

    static Object touch(Consumer<ByteBuffer> access, ByteBuffer buffer, boolean waits) {
        try {
            access.accept(buffer);
            for (int i = 0; waits && !IS_PROMPT && i < 20; i++) Thread.sleep(1);
            return "no error";
        } catch (InternalError | InterruptedException e) {
            return e.getClass();
        }
    }

    /** Here the access is inlined into the method that catches. */
    static Object touchInPlace(ByteBuffer buffer, boolean waits) throws InterruptedException {
        try {
            buffer.putInt(9000, 1);
            for (int i = 0; waits && i < 20; i++) Thread.sleep(1);
        } catch (InternalError e) {
            return e.getClass();
        }
        return "no error";
    }

    public static void main(String[] args) throws Exception {
        var accesses = new LinkedHashMap<String, Consumer<ByteBuffer>>();
        accesses.put("get byte", b -> total += TABLE[b.get(9000) + 128]);
        accesses.put("get char", b -> total += b.getChar(9001));
        accesses.put("get long", b -> total += b.getLong(9000));
        accesses.put("get double", b -> total += (long) b.getDouble(9000));
        accesses.put("put byte", b -> b.put(9000, (byte) 0));
        accesses.put("put short", b -> b.putShort(9000, (short) 0));
        accesses.put("put int", b -> b.putInt(9000, (int) total & 1));
        accesses.put("atomic", b -> total += (int) INTS.getAndAdd(b, 9000, 0));
        accesses.put("loop", b -> { for (int i = 9000; i < 9100; i++) total += b.get(i); });
        accesses.put("copy", b -> b.get(9000, new byte[100]));
        accesses.put("swap", b -> b.asIntBuffer().get(3000, new int[100]));
        try (var file = FileChannel.open(Path.of("mapped"), StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            ByteBuffer cut = file.map(FileChannel.MapMode.READ_WRITE, 0, SIZE), whole = ByteBuffer.allocateDirect(SIZE);
            file.truncate(100);
            for (var each : accesses.entrySet()) {
                Object cold = touch(each.getValue(), cut, true);
                for (int i = 0; i < 100_000; i++) touch(each.getValue(), whole, false);
                say(each.getKey(), cold, touch(each.getValue(), cut, true), touch(each.getValue(), whole, true));
            }
            for (int i = 0; i < 200_000; i++) touchInPlace(whole, false);
            say("in place", touchInPlace(cut, !IS_PROMPT));
            // HotSpot's compiled comparison does not survive, so there only the cold one is tried.
            Consumer<ByteBuffer> compare = b -> total += b.slice(9000, 100).mismatch(ZEROS);
            if (IS_PROMPT)
                for (int i = 0; i < 200_000; i++) touch(compare, whole, false);
            say("compare", touch(compare, cut, true), cut.get(99));
        }
    }
}
