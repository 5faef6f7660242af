import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.CompilerControl;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/**
 * Nested loops over a jagged array, along its rows and then down its columns. Follows .NET's Benchstone program.
 *
 * <p>Row 0 and column 0 are unused. Every access is written in full, because hoisting a row is the compiler's job.
 */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@State(Scope.Thread)
public class AddArray2 {
    private static final int DIM = 200;

    private final int[][] cells = new int[DIM + 1][DIM + 1];

    @Benchmark
    public void test() {
        pass(cells);
    }

    @CompilerControl(CompilerControl.Mode.DONT_INLINE)
    private static void pass(int[][] a) {
        int n = DIM;
        for (int i = 1; i <= n; i++) {
            for (int j = 1; j <= n; j++) {
                a[i][j] = i + j;
            }
        }
        addRows(a, n);
        addColumns(a, n);
    }

    private static void addRows(int[][] a, int n) {
        for (int i = 1; i <= n; i++) {
            for (int j = i + 1; j <= n; j++) {
                for (int k = 1; k <= n; k++) {
                    a[j][k] = a[j][k] + a[i][k];
                }
            }
        }
    }

    private static void addColumns(int[][] a, int n) {
        for (int i = 1; i <= n; i++) {
            for (int j = i + 1; j <= n; j++) {
                for (int k = 1; k <= n; k++) {
                    a[k][j] = a[k][j] + a[k][i];
                }
            }
        }
    }

    /** Prints a hash of the cells after 50 passes. The C# original gives -1571987740. */
    public static void main(String[] args) {
        AddArray2 program = new AddArray2();
        for (int i = 0; i < 50; i++) {
            program.test();
        }
        int hash = 0;
        for (int[] row : program.cells) {
            for (int cell : row) {
                hash = hash * 31 + cell;
            }
        }
        System.out.println(hash);
    }
}
