/**
 * A hot method is interpreted, then compiled quickly with a profile, and then in the full gear, which inlines the only
 * shape that it has seen. A second shape makes that guess wrong: the code is deoptimized, and compiled again.
 *
 * <pre>carafe inspect --no-steps -Xbatch -XX:-WarmCache -cp build/examples Tiering</pre>
 */
public class Tiering {
    interface Shape {
        double area();
    }

    record Square(double side) implements Shape {
        public double area() {
            return side * side;
        }
    }

    record Circle(double radius) implements Shape {
        public double area() {
            return Math.PI * radius * radius;
        }
    }

    static double total(Shape[] shapes) {
        double sum = 0;
        for (Shape shape : shapes) sum += shape.area();
        return sum;
    }

    static double repeat(Shape[] shapes) {
        double sum = 0;
        for (int round = 0; round < 1_000_000; round++) sum += total(shapes);
        return sum;
    }

    public static void main(String[] arguments) {
        Shape circle = new Circle(1);
        Shape[] shapes = {new Square(1), new Square(2), new Square(3)};
        System.out.println(repeat(shapes));
        shapes[1] = circle;
        System.out.println(repeat(shapes));
    }
}
