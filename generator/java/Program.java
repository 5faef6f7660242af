import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.function.IntBinaryOperator;

/** The superclass of every generated program, with the classes, fields and methods that the grammar names. */
abstract class Program {
    static final int MAX = Integer.MAX_VALUE;
    static final int MIN = Integer.MIN_VALUE;
    static final Failure FAILURE = new Failure(1);
    static final Colour[] COLOURS = Colour.values();
    static final Shape[] SHAPES = {new Square(2), new Circle(3), new Ring(5), new Blob(7)};
    static final VarHandle CHARS = MethodHandles.byteArrayViewVarHandle(char[].class, ByteOrder.LITTLE_ENDIAN);
    static final ByteBuffer BLOCK = ByteBuffer.allocateDirect(4096);
    static final IntBinaryOperator SUBTRACT = (a, b) -> a - b;
    static final IntBinaryOperator[] OPERATORS = {SUBTRACT, Math::max, (a, b) -> a << b, (a, b) -> a * b};

    static final Map<Integer, Shape> TABLE = Map.of(0, SHAPES[0], 6, SHAPES[1], 12, SHAPES[2]);

    static boolean booleanStatic;
    static byte byteStatic;
    static char charStatic;
    static short shortStatic;
    static int intStatic;
    static long longStatic;
    static float floatStatic;
    static double doubleStatic;
    static Object escaped;
    static Object garbage;

    final long seed;
    final int length;
    final int earlyTurns;

    Program(long seed, int length, int earlyTurns) {
        this.seed = seed;
        this.length = length;
        this.earlyTurns = earlyTurns;
    }

    /** Calls the generated method with its arguments. Never compiled. */
    abstract long turn(Input in);

    static int hash(Object object) {
        return Checksum.of(object);
    }

    /** Never inlined. */
    static int opaque(int value) {
        return value + intStatic++;
    }

    /** Gives the collector a chance to run under a compiled frame. Never inlined. */
    static void churn() {
        garbage = new long[4];
    }

    /** A copy outside the heap. All are parts of one block, at most 15 bytes apart, so two of them overlap. */
    static ByteBuffer direct(byte[] bytes, int offset) {
        return BLOCK.slice(offset & 15, bytes.length).put(0, bytes);
    }

    static MutableCallSite site(int value) {
        return new MutableCallSite(MethodHandles.constant(int.class, value));
    }

    static int read(MethodHandle handle) {
        try {
            return (int) handle.invokeExact();
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    static int failIf(boolean fails, int code) {
        if (fails) {
            throw new Failure(code);
        }
        return code;
    }

    enum Colour { RED, GREEN, BLUE, BLACK }

    static final class Failure extends RuntimeException {
        private static final long serialVersionUID = 1;

        final int code;

        Failure(int code) {
            super(null, null, false, false);
            this.code = code;
        }
    }

    static final class Cell {
        boolean booleanField;
        byte byteField;
        char charField;
        short shortField;
        int intField;
        long longField;
        float floatField;
        double doubleField;
        volatile int volatileField;
        Cell next = this;
        Object reference;

        synchronized int bump(int amount) {
            return intField += amount;
        }
    }

    static final class Pair implements Cloneable {
        int first;
        long second;
        Object link;

        Pair(int first, long second) {
            this.first = first;
            this.second = second;
        }

        Pair plus(Pair other) {
            return new Pair(first + other.first, second + other.second);
        }

        Pair copy() {
            try {
                return (Pair) clone();
            } catch (CloneNotSupportedException e) {
                throw new AssertionError(e);
            }
        }

        long sum() {
            return first * 31L + second;
        }
    }

    interface Shape {
        int area(int scale);

        default int sides() {
            return 0;
        }
    }

    /** Never instantiated, and so loaded only if an object is tested against it. */
    static final class Absent {}

    interface Round extends Shape {}

    abstract static class Figure implements Shape {
        final int size;

        Figure(int size) {
            this.size = size;
        }

        int grow(int amount) {
            return area(amount) + size;
        }
    }

    static final class Square extends Figure {
        Square(int size) {
            super(size);
        }

        @Override
        public int area(int scale) {
            return size * size * scale;
        }

        @Override
        public int sides() {
            return 4;
        }
    }

    static class Circle extends Figure implements Round {
        Circle(int size) {
            super(size);
        }

        @Override
        public int area(int scale) {
            return 3 * size + scale;
        }
    }

    static class Ring extends Circle {
        Ring(int size) {
            super(size);
        }

        @Override
        public int area(int scale) {
            return super.area(scale) ^ size;
        }

        @Override
        int grow(int amount) {
            return size / (amount & 15);
        }
    }

    record Blob(int size) implements Round {
        @Override
        public int area(int scale) {
            return size - scale;
        }
    }
}
