// A record whose constructor reads a field before and after it assigns it.
public record EarlyRead(int value) {
    static long sum;

    public EarlyRead(int value) {
        int before = value();
        if (value % 2 == 0) this.value = value; else this.value = -value;
        sum += before + value();
    }

    public static void main(String[] args) {
        for (int i = 0; i <= 40_000; i++) new EarlyRead(i);
        System.out.println(sum);
    }
}
