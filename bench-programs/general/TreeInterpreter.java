import java.util.List;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Megamorphic calls: walks the syntax tree of a program that counts Collatz steps. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@State(Scope.Thread)
public class TreeInterpreter {
    private interface Node {
        long evaluate(long[] variables);
    }

    private record Literal(long value) implements Node {
        @Override
        public long evaluate(long[] variables) {
            return value;
        }
    }

    private record Variable(int slot) implements Node {
        @Override
        public long evaluate(long[] variables) {
            return variables[slot];
        }
    }

    private record Assign(Variable target, Node value) implements Node {
        @Override
        public long evaluate(long[] variables) {
            return variables[target.slot()] = value.evaluate(variables);
        }
    }

    private enum Operator { ADD, MULTIPLY, DIVIDE, REMAINDER, LESS }

    private record Binary(Node left, Operator operator, Node right) implements Node {
        @Override
        public long evaluate(long[] variables) {
            long a = left.evaluate(variables);
            long b = right.evaluate(variables);
            return switch (operator) {
                case ADD -> a + b;
                case MULTIPLY -> a * b;
                case DIVIDE -> a / b;
                case REMAINDER -> a % b;
                case LESS -> a < b ? 1 : 0;
            };
        }
    }

    private record If(Node condition, Node then, Node otherwise) implements Node {
        @Override
        public long evaluate(long[] variables) {
            return (condition.evaluate(variables) != 0 ? then : otherwise).evaluate(variables);
        }
    }

    private record While(Node condition, List<Node> body) implements Node {
        @Override
        public long evaluate(long[] variables) {
            while (condition.evaluate(variables) != 0) {
                for (Node statement : body) {
                    statement.evaluate(variables);
                }
            }
            return 0;
        }
    }

    private final Variable start = new Variable(0);
    private final Variable n = new Variable(1);
    private final Variable steps = new Variable(2);
    private Node program;

    @Setup
    public void build() {
        Node one = new Literal(1);
        Node two = new Literal(2);
        Node tripled = new Binary(new Binary(n, Operator.MULTIPLY, new Literal(3)), Operator.ADD, one);
        Node next = new If(new Binary(n, Operator.REMAINDER, two), tripled, new Binary(n, Operator.DIVIDE, two));
        Node descend = new While(
                new Binary(one, Operator.LESS, n),
                List.of(new Assign(n, next), new Assign(steps, new Binary(steps, Operator.ADD, one))));
        program = new While(
                new Binary(start, Operator.LESS, new Literal(100)),
                List.of(new Assign(start, new Binary(start, Operator.ADD, one)), new Assign(n, start), descend));
    }

    @Benchmark
    public long run() {
        long[] variables = new long[3];
        program.evaluate(variables);
        return steps.evaluate(variables);
    }
}
