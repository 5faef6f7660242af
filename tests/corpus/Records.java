import static support.Check.*;

import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Map;

/** Records, sealed types and enums. */
public class Records {
    sealed interface Term permits Literal, Binary {}

    record Literal(double value) implements Term {}

    record Binary(Operator operator, Term left, Term right) implements Term {}

    record Holder<V>(V value) {}

    record Entry(String name, long count) {
        Entry {
            if (count < 0) throw new IllegalArgumentException("negative");
        }
    }

    enum Operator {
        ADD { @Override double apply(double a, double b) { return a + b; } },
        DIVIDE { @Override double apply(double a, double b) { return a / b; } };

        abstract double apply(double a, double b);
    }

    static double evaluate(Term term) {
        if (term instanceof Binary binary) {
            return binary.operator().apply(evaluate(binary.left()), evaluate(binary.right()));
        }
        return ((Literal) term).value();
    }

    public static void main(String[] args) {
        Term sum = new Binary(Operator.ADD, new Literal(1), new Literal(0.5));
        for (int i = 0; i < HOT; i++) mix(evaluate(new Binary(Operator.DIVIDE, sum, new Literal(i))));
        report("terms");
        Entry seven = new Entry("name", 7);
        for (int i = 0; i < HOT; i++) {
            Entry entry = new Entry(i % 5 == 0 ? null : "name", i % 9);
            mix(entry.hashCode());
            mix(entry.equals(seven));
        }
        report("equals and hashCode");
        show(seven, seven.equals(null), seven.equals(sum));

        show("interned", Holder.class.getRecordComponents()[0].getGenericSignature() == "TV;");
        for (RecordComponent component : Entry.class.getRecordComponents()) show(component, component.getAccessor());
        show(Entry.class.isRecord(), Term.class.isRecord(), Term.class.isSealed(), Entry.class.isSealed());
        show(Arrays.toString(Term.class.getPermittedSubclasses()));

        Map<Operator, Integer> counts = new EnumMap<>(Operator.class);
        counts.put(Operator.valueOf("DIVIDE"), 2);
        show(counts, EnumSet.allOf(Operator.class), kind(Operator.ADD), Operator.ADD.getDeclaringClass());
    }
}
