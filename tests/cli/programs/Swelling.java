import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.openjdk.jmh.annotations.*;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.runner.IterationType;

/** Takes more memory in its first sample, and writes down how many samples it gave. */
@State(Scope.Thread)
public class Swelling {
    byte[] kept;
    int samples;

    @Setup(Level.Iteration)
    public void next(IterationParams iteration) {
        if (iteration.getType() == IterationType.MEASUREMENT && ++samples == 1) {
            kept = new byte[64 << 20];
            Arrays.fill(kept, (byte) 1);
        }
    }

    @TearDown
    public void report() throws IOException {
        Files.writeString(Path.of("samples.txt"), Integer.toString(samples));
    }

    @Benchmark
    public int read() {
        return samples;
    }
}
