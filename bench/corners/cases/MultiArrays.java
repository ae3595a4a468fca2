// sizes: 4 40

/** Allocates arrays of two dimensions, and by reflection, that long each way. */
public final class MultiArrays {
    public static void main(String[] args) throws Exception {
        Harness.measure(() -> {
            long sum = 0;
            for (int i = 0; i < 5_000; i++) {
                int[][] grid = new int[Corner.SIZE][Corner.SIZE];
                Corner.sink = grid;
                Corner.sink = java.lang.reflect.Array.newInstance(String.class, Corner.SIZE);
                sum += grid.length;
            }
            return sum;
        }, args);
    }
}
