import org.openjdk.jmh.annotations.*;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.runner.IterationType;

/** Benchmarks whose scores deserve a warning. */
@State(Scope.Thread)
@Fork(jvmArgs = "-Xbatch")
public class Doubtful {
    boolean isMeasured;
    double pause = 3;
    int calls;

    @Setup(Level.Iteration)
    public void next(IterationParams iteration) {
        isMeasured = iteration.getType() == IterationType.MEASUREMENT;
        pause = isMeasured ? 1.25 * pause : 3;
    }

    @Benchmark
    public long[] allocating() {
        return new long[10];
    }

    @Benchmark
    public void slowing() throws InterruptedException {
        Thread.sleep((long) pause);
    }

    /** Takes a path in the measurement that it never took before. */
    @Benchmark
    @CompilerControl(CompilerControl.Mode.DONT_INLINE)
    public void turning() {
        if (isMeasured) {
            calls++;
        }
    }

    public void timeNothing(int count) {}
}
