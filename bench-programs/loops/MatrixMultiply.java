import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** The textbook product of two double matrices, whose inner loop walks down a column. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@State(Scope.Thread)
public class MatrixMultiply {
    private final double[][] left = randomMatrix(64, 1);
    private final double[][] right = randomMatrix(64, 2);
    private final double[][] product = new double[64][64];

    private static double[][] randomMatrix(int size, long seed) {
        Random random = new Random(seed);
        double[][] matrix = new double[size][];
        Arrays.setAll(matrix, row -> random.doubles(size).toArray());
        return matrix;
    }

    @Benchmark
    public double multiply() {
        int n = product.length;
        double trace = 0;
        for (int i = 0; i < n; i++) {
            for (int j = 0; j < n; j++) {
                double sum = 0;
                for (int k = 0; k < n; k++) {
                    sum += left[i][k] * right[k][j];
                }
                product[i][j] = sum;
            }
            trace += product[i][i];
        }
        return trace;
    }
}
