import org.openjdk.jmh.annotations.*;

public class Unsupported {
    @State(Scope.Group) public static class Grouped {}
    @State(Scope.Benchmark) @AuxCounters public static class SharedCounters {}
    @State(Scope.Thread) @AuxCounters public static class TextCounter { public String label; }
    @State(Scope.Thread) public static class Cycle { @Setup public void first(Cycle other) {} }
    @State(Scope.Thread) public static class BadValue { @Param("maybe") boolean flag; }
    @State(Scope.Thread) public static class NoValue { @Param int size; }
    @State(Scope.Thread) public class Inner {}

    @Benchmark public void fine() {}
    @Benchmark @Threads(0) public void noThreads() {} // refused: @Threads must be positive
    @Benchmark @Threads(100_000) public void crowd() {} // refused: more than 4096 threads
    @Benchmark @Group("a b") public void group() {} // refused: `a b` is not a Java identifier
    @Benchmark @Measurement(batchSize = 0) public void batch() {} // refused: @Measurement(batchSize)
    @Benchmark @Fork(jvm = "java") public void jvm() {} // refused: @Fork(jvm) is not supported
    @Benchmark public void grouped(Grouped state) {} // refused: only a @Group method
    @Benchmark public void shared(SharedCounters state) {} // refused: so it needs Scope.Thread
    @Benchmark public void label(TextCounter state) {} // refused: the counter label must be
    @Benchmark public void cycle(Cycle state) {} // refused: depend on itself
    @Benchmark public void badValue(BadValue state) {} // refused: "maybe" is no boolean
    @Benchmark public void noValue(NoValue state) {} // refused: @Param size has no values
    @Benchmark public void inner(Inner state) {} // refused: Unsupported.Inner needs a public constructor
    @Benchmark public void text(String text) {} // refused: text takes java.lang.String
    @Benchmark @Group("none") @GroupThreads(0) public void idle() {} // refused: @GroupThreads leaves it no thread
    @Benchmark @Group("minus") @GroupThreads(-1) public void minus() {} // refused: must not be negative
    @Benchmark @Group("vague") @Threads(2) public void vague() {} // refused: a @Group method cannot have @Threads
    @Benchmark @Group("split") @Fork(1) public void one() {} // refused: have different @Fork annotations
    @Benchmark @Group("split") @Fork(2) public void two() {}
    @Benchmark void hidden() {} // refused: hidden is not public
}
