/** The tests of stepping name this file's lines. */
public class Calls {
    static int limit = 7;
    long total;

    long add(long amount) {
        total += amount;
        return total;
    }

    public static void main(String[] arguments) {
        Calls calls = new Calls();
        long first = calls.add(5);
        long second = calls.add(limit);
        synchronized (calls) {
            System.out.println(first + second);
        }
    }
}
