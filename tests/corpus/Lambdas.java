import static support.Check.*;

import java.io.Serializable;
import java.util.function.BiFunction;
import java.util.function.DoubleSupplier;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;

/** Lambdas and each kind of method reference. */
public class Lambdas {
    static class Base {
        int scale(int x) { return x * 2; }
    }

    static class Derived extends Base {
        private int offset = 5;

        @Override int scale(int x) { return x * 3; }

        IntUnaryOperator[] operators() {
            return new IntUnaryOperator[] {x -> x + offset++, this::scale, super::scale, Math::abs, Integer::valueOf};
        }
    }

    static DoubleSupplier capture(byte b, long j, double d, String text) {
        return () -> b + j * d + text.length();
    }

    static Runnable constant() {
        return () -> { throw new IllegalStateException("from a lambda"); };
    }

    @SuppressWarnings("unchecked")
    public static void main(String[] args) {
        IntUnaryOperator[] operators = new Derived().operators();
        for (int kinds = 1; kinds <= operators.length; kinds++) {
            for (int i = 0; i < HOT; i++) mix(operators[i % kinds].applyAsInt(-i));
        }
        report("one site, many lambdas");
        for (int i = 0; i < HOT; i++) mix(capture((byte) i, 1L << 40, i / 8.0, "text").getAsDouble());
        report("captures");

        Supplier<Base> constructor = Derived::new;
        IntFunction<long[]> array = long[]::new;
        BiFunction<Base, Integer, Object> unbound = Base::scale;
        Function<String, Integer> length = (Function<String, Integer> & Serializable) String::length;
        show(unbound.apply(constructor.get(), 7), array.apply(3).length, length.andThen(n -> n * n).apply("four"));
        show(length instanceof Serializable, constant() == constant(), constant().getClass().isHidden());
        try {
            ((Function<Object, ?>) (Object) length).apply(1);
        } catch (ClassCastException e) {
            show(kind(e));
        }
        try {
            constant().run();
        } catch (IllegalStateException e) {
            e.printStackTrace(System.out);
        }
    }
}
