public class Sum {
    public static void main(String[] arguments) {
        int a = 1, b = 2, c = a + b;
    }
}
