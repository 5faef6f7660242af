// modes: default eager gcstress-eager
import static support.Check.*;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Field;
import java.util.function.IntUnaryOperator;

/** What compiled code may read once from a constant object, and what it may not. */
public class StableValues {
    static class Shape {
        final int sides;
        volatile boolean isSeen;
        int count;

        Shape(int sides) {
            this.sides = sides;
        }

        int corners(int times) {
            return sides * times;
        }
    }

    static final class Circle extends Shape {
        Circle() {
            super(1);
        }

        @Override
        int corners(int times) {
            return 0;
        }
    }

    record Table(int[] cells, String name) {}

    static final Shape SQUARE = new Shape(4);
    static final Table TABLE = new Table(new int[] {1, 2}, "table");
    static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 1));
    static final MethodHandle INVOKER = SITE.dynamicInvoker();
    static final MethodHandle CORNERS, MAKE;
    static final VarHandle COUNT, SEEN;
    static final IntUnaryOperator ADD_THEN_DOUBLE = adder(3).andThen(x -> x * 2);

    static {
        try {
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            CORNERS = lookup.findVirtual(Shape.class, "corners", MethodType.methodType(int.class, int.class));
            MAKE = lookup.findConstructor(Shape.class, MethodType.methodType(void.class, int.class));
            COUNT = lookup.findVarHandle(Shape.class, "count", int.class);
            SEEN = lookup.findVarHandle(Shape.class, "isSeen", boolean.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static IntUnaryOperator adder(int amount) {
        return x -> x + amount;
    }

    static int constants(int n) throws Throwable {
        int folded = TABLE.name().charAt(1) + TABLE.cells().length + ADD_THEN_DOUBLE.applyAsInt(n);
        return folded + SQUARE.sides * 10 + TABLE.cells()[0] * 100 + (int) INVOKER.invokeExact() * 1000;
    }

    static int handles(Shape shape, int n) throws Throwable {
        Shape made = (Shape) MAKE.invokeExact(n);
        made.count = 1;
        COUNT.set(made, made.count + 1);
        int corners = (int) CORNERS.invokeExact(shape, made.count);
        int before = shape.count;
        COUNT.getAndAdd(shape, 2);
        SEEN.setVolatile(shape, (n & 1) != 0);
        return corners + made.sides + shape.count - before + ((boolean) SEEN.getAcquire(shape) ? 7 : 0) + adder(n).applyAsInt(1);
    }

    static String joined(int n, String text) {
        return "<" + n + '|' + text + (long) n * n + ">";
    }

    static final class Spinner extends Thread {
        @Override
        public void run() {
            while ((int) COUNT.getOpaque(SQUARE) >= 0) {}
        }
    }

    public static void main(String[] args) throws Throwable {
        for (int n = 0; n < 2 * HOT; n++) mix(constants(n));
        report("constants");
        Field sides = Shape.class.getDeclaredField("sides");
        sides.setAccessible(true);
        sides.setInt(SQUARE, 5);
        TABLE.cells()[0] = 6;
        SITE.setTarget(MethodHandles.constant(int.class, 7));
        show("changed", constants(0));

        for (int n = 0; n < 2 * HOT; n++) mix(handles(SQUARE, n));
        report("handles");
        show("another class", handles(new Circle(), 1));
        for (int n = 0; n < 2 * HOT; n++) {
            try {
                mix(handles(n % 50 == 0 ? null : SQUARE, n));
            } catch (NullPointerException e) {
                mix(-1);
            }
        }
        report("null receivers");

        for (int n = 0; n < 2 * HOT; n++) mix(joined(n, "text"));
        report("joined");
        show(joined(Integer.MIN_VALUE, null), joined(-1, "\u4e16").length());

        Spinner spinner = new Spinner();
        spinner.start();
        Thread.sleep(200);
        COUNT.setOpaque(SQUARE, -1);
        spinner.join();
        show("the spinner saw the store");
    }
}
