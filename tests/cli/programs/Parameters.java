package names;

import org.openjdk.jmh.annotations.*;

/** Each benchmark has two fields called {@code size}. The comment above it gives the values that JMH 1.37 runs. */
@State(Scope.Thread)
@BenchmarkMode(Mode.SingleShotTime)
@Fork(1)
public class Parameters {
    @Param("0") int size;

    @State(Scope.Thread) public static class Small { @Param({"1", "2"}) int size; }
    @State(Scope.Thread) public static class Large { @Param("1000") long size; }
    @State(Scope.Thread) public static class Hiding extends Small { @Param("7") int size; }

    @State(Scope.Thread)
    public static class Indirect {
        @Setup public void z(Large large) {}
        @Setup public void a(Small small) {}
    }

    // size: 1 2
    @Benchmark
    public void arguments(Small small, Large large) {
        if (small.size != large.size || small.size != size) throw new AssertionError("the fields differ");
    }

    // size: 1000
    @Benchmark public void dependency(Indirect indirect, Small small) {}

    // size: 1000
    @Benchmark @Group("group") public void z(Large large) {}
    @Benchmark @Group("group") public void a(Small small) {}

    // size: 7
    @Benchmark
    public void hidden(Hiding hiding) {
        if (((Small) hiding).size != 7) throw new AssertionError("the hidden field was not set");
    }
}
