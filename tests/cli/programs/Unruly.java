import java.io.IOException;
import org.openjdk.jmh.annotations.Benchmark;

public class Unruly {
    @Benchmark
    public void exiting() {
        System.exit(3);
    }

    @Benchmark
    public void throwing() {
        throw new IllegalStateException("on purpose");
    }

    @Benchmark
    public int usingTheStandardStreams() throws IOException {
        System.out.println("chatter");
        return System.in.read();
    }
}
