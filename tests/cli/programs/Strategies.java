import org.openjdk.jmh.annotations.*;

/** Its code depends on a parameter and on a property. */
@State(Scope.Thread)
public class Strategies {
    static final int OFFSET = Integer.getInteger("offset", 0);

    interface Step {
        int apply(int x);
    }

    @Param("negate")
    String kind;
    Step step;
    int value = 5;

    @Setup
    public void choose() {
        step = switch (kind) {
            case "scale" -> x -> x * 1234;
            case "shift" -> x -> x >> 7;
            default -> x -> -x;
        };
    }

    @Benchmark
    public int run() {
        return step.apply(value) + OFFSET;
    }
}
