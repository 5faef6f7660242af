import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** Running totals of a long array: each turn reads what the last one wrote. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@State(Scope.Thread)
public class PrefixSum {
    private final long[] values = new Random(1).longs(16_000, 0, 1_000_000).toArray();
    private final long[] totals = new long[values.length];

    @Benchmark
    public long accumulate() {
        totals[0] = values[0];
        for (int i = 1; i < values.length; i++) {
            totals[i] = totals[i - 1] + values[i];
        }
        return totals[totals.length - 1];
    }
}
