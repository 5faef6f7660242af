import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** One step of heat diffusion: each inner cell of a double grid becomes the mean of its four neighbours. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@State(Scope.Thread)
public class Stencil {
    private static final int SIZE = 130;

    private final double[][] grid = new double[SIZE][];
    private final double[][] next = new double[SIZE][SIZE];

    @Setup
    public void fill() {
        Random random = new Random(1);
        Arrays.setAll(grid, row -> random.doubles(SIZE).toArray());
    }

    @Benchmark
    public double relax() {
        for (int y = 1; y < grid.length - 1; y++) {
            double[] above = grid[y - 1];
            double[] row = grid[y];
            double[] below = grid[y + 1];
            double[] out = next[y];
            for (int x = 1; x < row.length - 1; x++) {
                out[x] = 0.25 * (above[x] + below[x] + row[x - 1] + row[x + 1]);
            }
        }
        return next[1][1] + next[SIZE - 2][SIZE - 2];
    }
}
