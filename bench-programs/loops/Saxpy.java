import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Adds a multiple of one float array to another, and takes it away again so that the values stay bounded. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@State(Scope.Thread)
public class Saxpy {
    private final float[] x = new float[40_000];
    private final float[] y = new float[40_000];

    @Setup
    public void fill() {
        Random random = new Random(1);
        for (int i = 0; i < x.length; i++) {
            x[i] = random.nextInt(1000);
            y[i] = random.nextInt(1000);
        }
    }

    @Benchmark
    public float scaleAndAdd() {
        saxpy(2.5f, x, y);
        float last = y[y.length - 1];
        saxpy(-2.5f, x, y);
        return last + y[0];
    }

    private static void saxpy(float factor, float[] from, float[] to) {
        for (int i = 0; i < to.length; i++) {
            to[i] += factor * from[i];
        }
    }
}
