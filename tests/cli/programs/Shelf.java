import java.util.ArrayList;
import java.util.function.IntUnaryOperator;
import org.openjdk.jmh.annotations.*;

/** Benchmarks that leave their work to other methods. */
@State(Scope.Thread)
public class Shelf {
    static final class Plus implements IntUnaryOperator {
        public int applyAsInt(int x) { return x + 77; }
    }

    static final class Times implements IntUnaryOperator {
        public int applyAsInt(int x) { return x * 1234; }
    }

    @Param({"plus", "times"})
    String kind;
    IntUnaryOperator operator;
    ArrayList<String> titles = new ArrayList<>();
    int count = 5;

    @Setup
    public void fill() {
        operator = kind.equals("plus") ? new Plus() : new Times();
        for (String title : "a b c d".split(" ")) {
            titles.add(title);
        }
    }

    int count() { return count; }

    @Benchmark
    public int apply() {
        return operator.applyAsInt(count());
    }

    @Benchmark
    public int search() {
        return titles.indexOf("d");
    }
}
