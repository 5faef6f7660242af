import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Splits a byte buffer into lines: a search loop with an early exit. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@State(Scope.Thread)
public class ByteScan {
    private final byte[] text = new byte[32_000];

    @Setup
    public void fill() {
        Random random = new Random(1);
        for (int i = 0; i < text.length; i++) {
            text[i] = (byte) (random.nextInt(80) == 0 ? '\n' : 'a' + random.nextInt(26));
        }
    }

    @Benchmark
    public int longestLine() {
        int longest = 0;
        for (int start = 0; start < text.length; ) {
            int end = endOfLine(text, start);
            longest = Math.max(longest, end - start);
            start = end + 1;
        }
        return longest;
    }

    private static int endOfLine(byte[] bytes, int from) {
        for (int i = from; i < bytes.length; i++) {
            if (bytes[i] == '\n') {
                return i;
            }
        }
        return bytes.length;
    }
}
