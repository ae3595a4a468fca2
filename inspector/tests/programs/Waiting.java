/** Main waits while a worker takes many steps, after a store into an object that only another class refers to. */
public class Waiting {
    static class Box {
        int value;
    }

    static class Holder {
        static Box box = new Box();
    }

    public static void main(String[] arguments) throws InterruptedException {
        Holder.box.value = 5;
        Thread worker = new Thread(() -> {
            for (int round = 0; round < 100_000; round++) {}
        });
        worker.start();
        worker.join();
        System.exit(130);
    }
}
