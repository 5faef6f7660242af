import org.openjdk.jmh.annotations.*;

public class Unsupported {
    @State(Scope.Group) public static class Grouped {}
    @State(Scope.Thread) @AuxCounters public static class Counters {}
    @State(Scope.Thread) public static class PerCall { @Setup(Level.Invocation) public void each() {} }
    @State(Scope.Thread) public static class Cycle { @Setup public void first(Cycle other) {} }
    @State(Scope.Thread) public static class BadValue { @Param("maybe") boolean flag; }
    @State(Scope.Thread) public class Inner {}

    @Benchmark @BenchmarkMode({Mode.AverageTime, Mode.SampleTime}) public void twoModes() {} // refused: Mode.SampleTime
    @Benchmark @Threads(2) public void threads() {} // refused: @Threads
    @Benchmark @Group public void group() {} // refused: @Group is
    @Benchmark @Timeout(time = 1) public void timeout() {} // refused: @Timeout
    @Benchmark @Warmup(batchSize = 5) public void batch() {} // refused: @Warmup(batchSize)
    @Benchmark @Fork(warmups = 1) public void warmups() {} // refused: @Fork(warmups)
    @Benchmark public void grouped(Grouped state) {} // refused: Scope.Group
    @Benchmark public void counters(Counters state) {} // refused: @AuxCounters
    @Benchmark public void perCall(PerCall state) {} // refused: @Setup(Level.Invocation)
    @Benchmark public void cycle(Cycle state) {} // refused: depend on itself
    @Benchmark public void badValue(BadValue state) {} // refused: "maybe" is no boolean
    @Benchmark public void inner(Inner state) {} // refused: Unsupported.Inner needs a public constructor
    @Benchmark public void text(String text) {} // refused: text takes java.lang.String
    @Benchmark void hidden() {} // refused: hidden is not public
}
