import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** Calls: the doubly recursive Fibonacci function, and a backtracking count of the ways to place queens. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@State(Scope.Thread)
public class Recursion {
    private int term = 22;
    private int boardSize = 7;

    @Benchmark
    public int recurse() {
        return fibonacci(term) + placeQueens(new int[boardSize], 0);
    }

    private static int fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }

    private static int placeQueens(int[] columns, int row) {
        if (row == columns.length) {
            return 1;
        }
        int solutions = 0;
        for (int column = 0; column < columns.length; column++) {
            if (isSafe(columns, row, column)) {
                columns[row] = column;
                solutions += placeQueens(columns, row + 1);
            }
        }
        return solutions;
    }

    private static boolean isSafe(int[] columns, int row, int column) {
        for (int earlier = 0; earlier < row; earlier++) {
            if (columns[earlier] == column || Math.abs(columns[earlier] - column) == row - earlier) {
                return false;
            }
        }
        return true;
    }
}
