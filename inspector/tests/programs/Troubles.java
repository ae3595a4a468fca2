/** Has a slow initializer, a contended lock, humongous churn and premature promotion, for the findings to find. */
public class Troubles {
    static class Sluggish {
        static {
            pause(80);
        }
    }

    static class Turnstile {}

    record Session(long[] state) {}

    static volatile Object kept;

    static void pause(int milliseconds) {
        try {
            Thread.sleep(milliseconds);
        } catch (InterruptedException exception) {
            throw new IllegalStateException(exception);
        }
    }

    static void contend() throws InterruptedException {
        Turnstile turnstile = new Turnstile();
        Thread waiter = new Thread(() -> {
            synchronized (turnstile) {
                kept = turnstile;
            }
        });
        synchronized (turnstile) {
            waiter.start();
            while (waiter.getState() != Thread.State.BLOCKED) pause(1);
            pause(200);
        }
        waiter.join();
    }

    static void churn() {
        for (int round = 0; round < 60; round++) kept = new byte[2 << 20];
    }

    /** A few sessions stay for good, so that old regions are left partly alive. */
    static void promote() {
        Session[] recent = new Session[60_000], lasting = new Session[6_000];
        for (int number = 0; number < 300_000; number++) {
            Session session = new Session(new long[32]);
            recent[number % recent.length] = session;
            if (number % 50 == 0) lasting[number / 50] = session;
        }
        System.gc(); // with -XX:+ExplicitGCInvokesConcurrent a marking, which the next pauses act on
        for (int round = 0; round < 4_000; round++) kept = new byte[8 << 10];
        kept = lasting;
    }

    public static void main(String[] arguments) throws InterruptedException {
        new Sluggish();
        contend();
        churn();
        promote();
    }
}
