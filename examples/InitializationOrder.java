/**
 * When a class is loaded and initialized: at its first active use, after its superclass, with statics that start at
 * zero. Reading a constant or making an array of a class does not initialize it.
 *
 * <pre>carafe inspect -cp build/examples InitializationOrder</pre>
 */
public class InitializationOrder {
    static class Parent {
        static int generation = 1;

        static {
            System.out.println("Parent is initialized");
        }
    }

    static class Child extends Parent {
        static final int CONSTANT = 42;
        static int early = late();
        static int late = 7;

        static {
            System.out.println("Child is initialized");
        }

        static int late() {
            return late;
        }
    }

    static class Plugin {
        static {
            System.out.println("Plugin is initialized, above a native frame");
        }
    }

    public static void main(String[] arguments) throws ClassNotFoundException {
        System.out.println("a constant is copied by javac: " + Child.CONSTANT);
        Child[] children = new Child[2];
        System.out.println("an array only loads its class: " + children.length);
        System.out.println("early saw late as " + Child.early + ", and now it is " + Child.late);
        Class.forName("InitializationOrder$Plugin");
    }
}
