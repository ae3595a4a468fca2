import module java.base;

// sizes: 1000 10000

/** Allocates that many direct buffers, and copies an array through each. */
public final class DirectBuffers {
    public static void main(String[] args) throws Exception {
        byte[] bytes = Inputs.bytes(1, 1024);
        Harness.measure(() -> {
            long sum = 0;
            for (int i = 0; i < Corner.SIZE; i++) {
                sum += ByteBuffer.allocateDirect(bytes.length).put(bytes).flip().get(bytes).getInt(8);
            }
            return sum;
        }, args);
    }
}
