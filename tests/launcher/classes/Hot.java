public class Hot {
    static int step(int value) { return value * 31 + 7; }

    public static void main(String[] arguments) {
        int value = 0;
        for (int round = 0; round < 1_000_000; round++) value = step(value);
        System.out.println(value);
    }
}
