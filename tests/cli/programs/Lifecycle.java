package life;

import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.*;
import org.openjdk.jmh.infra.Blackhole;

/** Logs what the harness calls, in order. */
@OutputTimeUnit(TimeUnit.MILLISECONDS)
public class Lifecycle extends Parent {
    public enum Colour { RED, BLUE }

    @State(Scope.Benchmark)
    public static class Data {
        @Param({"1", "2"}) private int size;
        @Param Colour colour;
        @Param("replaced") String text;

        @Setup public void fill() { log.append("data " + size + " " + colour + " " + text + ", "); }
        @TearDown public void print() { System.out.println(log + "end"); }
    }

    private Data data;
    private boolean called;

    @Setup public void a(Data shared) { data = shared; log.append("a, "); }
    @Setup(Level.Iteration) public void open() { called = false; log.append("("); }
    @TearDown(Level.Iteration) public void close() { log.append(called ? "calls), " : "), "); }

    @Benchmark
    public void run(Blackhole blackhole, Data shared) {
        called = shared == data;
        blackhole.consume(shared.size);
    }
}

@State(Scope.Thread)
@Fork(jvmArgsAppend = "-Dgiven=yes")
abstract class Parent {
    static final StringBuilder log = new StringBuilder();

    @Setup public void inherited() { log.append("inherited " + System.getProperty("given") + ", "); }
}
