import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.*;
import org.openjdk.jmh.infra.*;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.runner.*;
import org.openjdk.jmh.runner.options.*;

@OutputTimeUnit(TimeUnit.MILLISECONDS)
public class Modes {
    @State(Scope.Thread)
    @AuxCounters(AuxCounters.Type.EVENTS)
    public static class Events {
        public int calls;
    }

    @State(Scope.Thread)
    @AuxCounters
    public static class Operations {
        long calls;

        @Setup(Level.Iteration) public void reset() { calls = 0; }
        public long doubled() { return 2 * calls; }
    }

    @State(Scope.Benchmark)
    public static class Turns {
        final StringBuilder log = new StringBuilder();

        @Setup(Level.Iteration) public void name(IterationParams iteration) { log.append(iteration.getType()); }
        @Setup(Level.Invocation) public void before() throws InterruptedException { log.append('('); Thread.sleep(200); }
        @TearDown(Level.Invocation) public void after() { log.append(')'); }
        @TearDown public void print() { System.out.println(log); }
    }

    @Benchmark
    @BenchmarkMode(Mode.All)
    public void all() throws InterruptedException {
        Thread.sleep(1);
    }

    @Benchmark
    @BenchmarkMode(Mode.SingleShotTime)
    @Measurement(batchSize = 7)
    public void batch(Events events) {
        events.calls++;
    }

    @Benchmark
    public void counted(Operations operations) {
        operations.calls++;
    }

    @Benchmark
    @BenchmarkMode(Mode.SingleShotTime)
    @Warmup(batchSize = 2)
    public void turns(Turns turns) {
        turns.log.append('x');
    }

    public static void main(String[] args) throws RunnerException {
        new Runner(new OptionsBuilder().include("Modes").forks(1).measurementTime(TimeValue.seconds(1))
            .addProfiler(GCProfiler.class).build()).run();
    }
}
