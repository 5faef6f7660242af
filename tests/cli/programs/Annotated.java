import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.*;

@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Fork(value = 2, jvmArgs = "-XX:+UseParallelGC")
@Warmup(iterations = 1, time = 2, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 9, time = 3, timeUnit = TimeUnit.MILLISECONDS)
public class Annotated {
    @Benchmark
    @Measurement(iterations = 2)
    @OperationsPerInvocation(1_000_000)
    public static void sleep() throws InterruptedException {
        Thread.sleep(helper());
    }

    @CompilerControl(CompilerControl.Mode.DONT_INLINE)
    static int helper() {
        return 1;
    }
}
