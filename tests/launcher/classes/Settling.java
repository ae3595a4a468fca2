// Catches an exception of an allocation again and again. Compiling it once more would not help.
public class Settling {
    static int length(int count) {
        try {
            return new int[count].length;
        } catch (NegativeArraySizeException e) {
            return -1;
        }
    }

    public static void main(String[] args) {
        int sum = 0;
        for (int i = 0; i < 12_000; i++) sum += length(i % 4 - 1);
        System.out.println("sum " + sum);
    }
}
