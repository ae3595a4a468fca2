/** Runs a little over a million instructions. */
public class Million {
    static int next(int number) {
        return number % 2 == 0 ? number / 2 : 3 * number + 1;
    }

    public static void main(String[] arguments) {
        int length = 0;
        for (int start = 1; start < 1_200; start++) {
            for (int number = start; number != 1; number = next(number)) length++;
        }
        System.out.println(length);
    }
}
