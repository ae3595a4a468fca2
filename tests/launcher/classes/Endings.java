class InstanceMain {
    void main() { IO.println("an instance ran"); }
}

class ThrowingMain {
    public static void main(String[] arguments) { throw new IllegalStateException("from main"); }
}

class FailingInitializer {
    static final int VALUE = Integer.parseInt("x");

    public static void main(String[] arguments) {}
}

class Deleted {}

class Orphan extends Deleted {
    public static void main(String[] arguments) {}
}
