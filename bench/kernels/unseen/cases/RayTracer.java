import java.util.ArrayList;
import java.util.List;

/** Renders spheres on a floor, with shadows and reflections. */
public final class RayTracer implements Harness.Case {
    private record Vector(double x, double y, double z) {
        Vector plus(Vector other) { return new Vector(x + other.x, y + other.y, z + other.z); }
        Vector minus(Vector other) { return new Vector(x - other.x, y - other.y, z - other.z); }
        Vector times(double factor) { return new Vector(x * factor, y * factor, z * factor); }
        double dot(Vector other) { return x * other.x + y * other.y + z * other.z; }
        Vector unit() { return times(1 / Math.sqrt(dot(this))); }
    }

    private record Ray(Vector origin, Vector direction) {
        Vector at(double distance) { return origin.plus(direction.times(distance)); }
    }

    private record Hit(double distance, Vector normal, Vector colour, double shine) {}

    private interface Shape {
        /** Null if the ray misses. */
        Hit intersect(Ray ray);
    }

    private record Sphere(Vector centre, double radius, Vector colour, double shine) implements Shape {
        @Override
        public Hit intersect(Ray ray) {
            Vector toCentre = centre.minus(ray.origin());
            double along = toCentre.dot(ray.direction());
            double inside = radius * radius - toCentre.dot(toCentre) + along * along;
            if (inside < 0) return null;
            double distance = along - Math.sqrt(inside);
            return distance < EPSILON ? null : new Hit(distance, ray.at(distance).minus(centre).unit(), colour, shine);
        }
    }

    private record Floor(double height) implements Shape {
        @Override
        public Hit intersect(Ray ray) {
            double distance = (height - ray.origin().y()) / ray.direction().y();
            if (!(distance > EPSILON && distance < 1000)) return null;
            Vector point = ray.at(distance);
            double grey = ((int) Math.floor(point.x()) + (int) Math.floor(point.z())) % 2 == 0 ? 0.9 : 0.2;
            return new Hit(distance, new Vector(0, 1, 0), new Vector(grey, grey, grey), 0.2);
        }
    }

    private static final double EPSILON = 1e-6;
    private static final int WIDTH = 400, HEIGHT = 300;

    private final List<Shape> scene = new ArrayList<>(List.of(new Floor(-1)));
    private final List<Vector> lights = List.of(new Vector(-6, 8, -2), new Vector(7, 5, 1));

    RayTracer() {
        double[] draws = Inputs.doubles(131, 100);
        for (int i = 0; i < draws.length; i += 5) {
            double radius = 0.3 + draws[i] * 0.6;
            Vector centre = new Vector(draws[i + 1] * 10 - 5, radius - 1, 4 + draws[i + 2] * 8);
            scene.add(new Sphere(centre, radius, new Vector(draws[i + 3], draws[i + 4], draws[i]), i % 3 * 0.3));
        }
    }

    private Hit nearest(Ray ray) {
        Hit nearest = null;
        for (Shape shape : scene) {
            Hit hit = shape.intersect(ray);
            if (hit != null && (nearest == null || hit.distance() < nearest.distance())) nearest = hit;
        }
        return nearest;
    }

    private Vector trace(Ray ray, int depth) {
        Hit hit = nearest(ray);
        if (hit == null) return new Vector(0.4, 0.6, 0.9).times(1 - ray.direction().y() / 2);
        Vector point = ray.at(hit.distance()), colour = hit.colour().times(0.1);
        for (Vector light : lights) {
            Vector toLight = light.minus(point).unit();
            double brightness = hit.normal().dot(toLight);
            if (brightness > 0 && nearest(new Ray(point, toLight)) == null) {
                colour = colour.plus(hit.colour().times(brightness * 0.6));
            }
        }
        if (depth == 0 || hit.shine() == 0) return colour;
        Vector reflected = ray.direction().minus(hit.normal().times(2 * ray.direction().dot(hit.normal())));
        return colour.times(1 - hit.shine()).plus(trace(new Ray(point, reflected), depth - 1).times(hit.shine()));
    }

    private static int channel(double intensity) {
        return (int) Math.min(255, intensity * 255);
    }

    @Override
    public long iterate() {
        long sum = 0;
        Vector eye = new Vector(0, 1, -1);
        for (int row = 0; row < HEIGHT; row++) {
            for (int column = 0; column < WIDTH; column++) {
                Vector direction = new Vector(column - WIDTH / 2.0, HEIGHT / 4.0 - row, WIDTH).unit();
                Vector colour = trace(new Ray(eye, direction), 3);
                sum = sum * 31 + (channel(colour.x()) << 16 | channel(colour.y()) << 8 | channel(colour.z()));
            }
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        Harness.measure(new RayTracer(), args);
    }
}
