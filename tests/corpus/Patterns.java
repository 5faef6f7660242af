// jdk: 21
// modes: int default eager gcstress-eager
import static support.Check.HOT;
import static support.Check.mix;
import static support.Check.report;
import static support.Check.show;

/** Switches on types and records, which the JDK links through invokedynamic. */
public class Patterns {
    sealed interface Term {}
    record Literal(int value) implements Term {}
    record Sum(Term left, Term right) implements Term {}
    enum Named implements Term { ZERO, ONE }

    record Faulty(int value) {
        public int value() {
            throw new IllegalStateException("no value");
        }
    }

    static int evaluate(Term term) {
        return switch (term) {
            case null -> -1;
            case Named.ZERO -> 0;
            case Named.ONE -> 1;
            case Literal(int value) when value < 0 -> -value;
            case Literal literal -> literal.value();
            case Sum(Literal(int left), Literal(int right)) -> left * right;
            case Sum(Term left, Term right) -> evaluate(left) + evaluate(right);
        };
    }

    public static void main(String[] args) {
        for (int i = 0; i < HOT; i++) {
            Term[] terms = {null, Named.ZERO, Named.ONE, new Literal(i - 100), new Literal(7)};
            mix(evaluate(new Sum(terms[i % 5], new Sum(terms[i / 5 % 5], terms[i / 25 % 5]))));
        }
        report("terms");
        try {
            Object faulty = new Faulty(1);
            show(faulty instanceof Faulty(int value) && value > 0);
        } catch (MatchException e) {
            show(e.getCause().getMessage());
        }
    }
}
