// Methods whose best code takes the front end and several passes together.
public class Optimized {
    record Point(int x, int y) {}

    static int local(int i) { Point point = new Point(i, 2); return point.x() * point.y(); }
    static int total(int[] values) { int sum = 0; for (int value : values) sum += value; return sum; }

    public static void main(String[] args) {
        int[] values = new int[100];
        long sum = 0;
        for (int i = 0; i < 20_000; i++) sum += local(i) + total(values);
        System.out.println(sum);
    }
}
