import java.util.List;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** Floating point with small short-lived objects: shades a picture of mirrored spheres. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@State(Scope.Thread)
public class RayTracer {
    private record Vector(double x, double y, double z) {
        Vector plus(Vector other) {
            return new Vector(x + other.x, y + other.y, z + other.z);
        }

        Vector minus(Vector other) {
            return new Vector(x - other.x, y - other.y, z - other.z);
        }

        Vector times(double factor) {
            return new Vector(x * factor, y * factor, z * factor);
        }

        double dot(Vector other) {
            return x * other.x + y * other.y + z * other.z;
        }

        Vector unit() {
            return times(1 / Math.sqrt(dot(this)));
        }
    }

    private record Sphere(Vector centre, double radius) {
        /** How far along the ray it is hit, or infinity. */
        double distance(Vector origin, Vector direction) {
            Vector toCentre = centre.minus(origin);
            double along = toCentre.dot(direction);
            double discriminant = along * along - toCentre.dot(toCentre) + radius * radius;
            if (discriminant < 0) {
                return Double.POSITIVE_INFINITY;
            }
            double distance = along - Math.sqrt(discriminant);
            return distance > 1e-6 ? distance : Double.POSITIVE_INFINITY;
        }
    }

    private static final int SIZE = 40;

    private final Vector light = new Vector(1, 2, -1).unit();
    private final List<Sphere> scene = List.of(
            new Sphere(new Vector(0, -101, 4), 100),
            new Sphere(new Vector(0, 0, 4), 1),
            new Sphere(new Vector(-1.6, -0.4, 3.5), 0.6),
            new Sphere(new Vector(1.8, 0.2, 5), 1.2));

    @Benchmark
    public double render() {
        Vector eye = new Vector(0, 0, 0);
        double brightness = 0;
        for (int y = 0; y < SIZE; y++) {
            for (int x = 0; x < SIZE; x++) {
                Vector direction = new Vector((double) x / SIZE - 0.5, 0.5 - (double) y / SIZE, 1).unit();
                brightness += trace(eye, direction, 3);
            }
        }
        return brightness;
    }

    private double trace(Vector origin, Vector direction, int bounces) {
        Sphere nearest = null;
        double least = Double.POSITIVE_INFINITY;
        for (Sphere sphere : scene) {
            double distance = sphere.distance(origin, direction);
            if (distance < least) {
                least = distance;
                nearest = sphere;
            }
        }
        if (nearest == null) {
            return 0.1 * Math.abs(direction.y());
        }
        Vector point = origin.plus(direction.times(least));
        Vector normal = point.minus(nearest.centre()).unit();
        Vector mirrored = direction.minus(normal.times(2 * direction.dot(normal)));
        double shade = Math.max(0, normal.dot(light)) + Math.pow(Math.max(0, mirrored.dot(light)), 20);
        return bounces == 0 ? shade : shade + 0.5 * trace(point, mirrored, bounces - 1);
    }
}
