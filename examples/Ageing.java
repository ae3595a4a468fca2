/**
 * Most objects die in Eden. One that lives on is copied to a survivor region at each young collection, grows older,
 * and is promoted. Then a store into it dirties a card, by which the next collection finds the young object.
 *
 * <pre>carafe inspect -Xmx32m -Xmn4m -XX:MaxTenuringThreshold=3 -cp build/examples Ageing</pre>
 */
public class Ageing {
    static class Keepsake {
        Keepsake friend;
    }

    static byte[] garbage;

    static void fillEden() {
        for (int i = 0; i < 100; i++) garbage = new byte[32 * 1024];
    }

    public static void main(String[] arguments) {
        Keepsake kept = new Keepsake();
        for (int round = 0; round < 6; round++) fillEden();
        kept.friend = new Keepsake();
        for (int round = 0; round < 2; round++) fillEden();
        System.out.println(kept.friend != null);
    }
}
