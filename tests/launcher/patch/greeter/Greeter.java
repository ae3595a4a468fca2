package greeter;

public class Greeter {
    public static String greeting() { return "patched"; }
}
