import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Counts the values of a byte array: a store whose index depends on the data. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@State(Scope.Thread)
public class Histogram {
    private final byte[] pixels = new byte[20_000];

    @Setup
    public void fill() {
        new Random(1).nextBytes(pixels);
    }

    @Benchmark
    public int count() {
        int[] counts = new int[256];
        for (byte pixel : pixels) {
            counts[pixel & 0xFF]++;
        }
        int checksum = 0;
        for (int value = 0; value < counts.length; value++) {
            checksum += value * counts[value];
        }
        return checksum;
    }
}
