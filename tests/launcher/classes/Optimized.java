// Methods in which each pass of the full gear has something to do.
public class Optimized {
    record Point(int x, int y) {}
    static Point kept;
    static int scale = 3;

    static int local(int i) { Point point = new Point(i, 2); return point.x() * point.y(); }
    static int rare(int i) { Point point = new Point(i, 2); if (i % 64 == 0) kept = point; return point.x(); }
    static int choice(int i) { int result = i; if ((i * 0x9E3779B9 >>> 31) == 0) result += 5; return result * result; }
    static long loop(int[] values, int count) { long sum = 1; for (int i = 0; i < count; i++) sum = sum * 31 + values[i + 1] * scale; return sum; }
    static int total(int[] values) { int sum = 0; for (int value : values) sum += value; return sum; }

    public static void main(String[] args) {
        int[] values = new int[100];
        long sum = 0;
        for (int i = 0; i < 20_000; i++) sum += local(i) + rare(i) + choice(i) + loop(values, 50) + total(values);
        System.out.println(sum);
    }
}
