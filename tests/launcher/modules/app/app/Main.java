package app;

public class Main {
    public static void main(String[] arguments) {
        System.out.println(greeter.Greeter.greeting() + " from " + Main.class.getModule());
    }
}
