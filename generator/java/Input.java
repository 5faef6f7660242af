import java.lang.reflect.Array;
import java.util.Arrays;

/**
 * The arguments of one turn. Early turns are regular, so that the JIT speculates. In late ones any argument may be
 * extreme, null, short, of another class or an alias. Each depends only on the seed, the turn and its own number, so
 * it stays the same while a program shrinks. Never compiled.
 */
final class Input {
    private static final int POOL = 1024;
    private static final long[] EDGES = {
        0, 1, -1, 31, 32, 64, 127, -128, 255, 32767, -32768, 65535, Integer.MAX_VALUE, Integer.MIN_VALUE, 1L << 31,
        1L << 32, Long.MAX_VALUE, Long.MIN_VALUE
    };
    private static final double[] REAL_EDGES = {
        0.0, -0.0, Double.NaN, 1 / 0.0, -1 / 0.0, 0x1p31, -0x1p31, 0x1p63, 1e30, Float.MIN_VALUE, 0.5, -2.5
    };
    private static final Class<?>[] CLASSES = {
        Program.Circle.class, int.class, Program.Shape.class, Object.class, Object[].class, int[].class, void.class
    };
    private static final Class<?>[] ELEMENTS = {
        boolean.class, byte.class, char.class, short.class, int.class, long.class, float.class, double.class
    };
    /** For each element type, ordinary values and then as many with extremes among them. */
    private static final Object[] POOLS = pools();

    private final Program program;
    private final Object[] given = new Object[48];
    private int givenCount;
    private int turn;

    Input(Program program) {
        this.program = program;
    }

    private static Object[] pools() {
        Object[] pools = new Object[ELEMENTS.length];
        for (int type = 0; type < pools.length; type++) {
            pools[type] = Array.newInstance(ELEMENTS[type], 2 * POOL);
        }
        for (int i = 0; i < 2 * POOL; i++) {
            long bits = mix(i);
            boolean isEdge = i >= POOL && bits % 3 == 0;
            long integer = integer(bits, isEdge);
            ((boolean[]) pools[0])[i] = (bits & 64) == 0;
            ((byte[]) pools[1])[i] = (byte) integer;
            ((char[]) pools[2])[i] = (char) integer;
            ((short[]) pools[3])[i] = (short) integer;
            ((int[]) pools[4])[i] = (int) integer;
            ((long[]) pools[5])[i] = integer;
            ((float[]) pools[6])[i] = (float) real(bits, isEdge);
            ((double[]) pools[7])[i] = real(bits, isEdge);
        }
        return pools;
    }

    private static long mix(long value) {
        value = (value + 1) * 0x9E3779B97F4A7C15L;
        value = (value ^ value >>> 29) * 0xD6E8FEB86659FD93L;
        return value ^ value >>> 32;
    }

    private static long integer(long bits, boolean isEdge) {
        return isEdge ? EDGES[(int) (bits >>> 40) % EDGES.length] : (bits & 3) == 0 ? bits >> 58 : mix(bits);
    }

    private static double real(long bits, boolean isEdge) {
        return isEdge ? REAL_EDGES[(int) (bits >>> 40) % REAL_EDGES.length] : (bits >> 48) / 97.0;
    }

    void begin(int nextTurn) {
        turn = nextTurn;
        Arrays.fill(given, null);
        givenCount = 0;
    }

    /** Of the objects that the program was given, and may have changed. */
    int checksum() {
        int hash = 0;
        for (int i = 0; i < givenCount; i++) {
            hash = hash * 31 + Checksum.of(given[i]);
        }
        return hash;
    }

    private long bits(int choice) {
        return mix(mix(program.seed * 1024 + turn) + choice);
    }

    private int below(int bound, int choice) {
        return (int) (bits(choice) >>> 33) % bound;
    }

    /** 0 if the choice is to be regular, or else one of `ways` ways to be odd, from 1. */
    private int oddity(int ways, int choice) {
        return late() && below(4, ~choice) == 0 ? 1 + below(ways, choice) : 0;
    }

    private <T> T give(T object) {
        given[givenCount++] = object;
        return object;
    }

    /** The first object of this class that the turn has handed out. */
    private Object alias(Class<?> type) {
        for (int i = 0; i < givenCount; i++) {
            if (given[i].getClass() == type) {
                return given[i];
            }
        }
        return null;
    }

    boolean late() {
        return turn >= program.earlyTurns;
    }

    boolean rare() {
        return oddity(1, 1) != 0;
    }

    int n() {
        return switch (oddity(4, 2)) {
            case 0 -> program.length - 2;
            case 1 -> below(3, 3);
            case 2 -> program.length - 1 + below(3, 3);
            default -> below(program.length, 3);
        };
    }

    int from() {
        return oddity(1, 4) == 0 ? (int) (program.seed & 1) : below(10, 5) - 1;
    }

    int stride() {
        return 1 + (late() ? below(4, 6) : 0);
    }

    long integer(int id) {
        return integer(bits(id), oddity(1, id) != 0);
    }

    double real(int id) {
        return real(bits(id), oddity(1, id) != 0);
    }

    Object array(Class<?> element, int id) {
        int oddity = oddity(8, id);
        if (oddity == 1) {
            return null;
        }
        Object alias = oddity > 3 ? alias(element.arrayType()) : null;
        return alias != null ? alias : give(filled(element, oddity > 1 && oddity <= 3, id));
    }

    private Object filled(Class<?> element, boolean isRagged, int id) {
        int type = 0;
        while (ELEMENTS[type] != element) {
            type++;
        }
        int length = isRagged ? below(program.length + 4, id + 1) : program.length;
        Object array = Array.newInstance(element, length);
        System.arraycopy(POOLS[type], below(POOL - length, id + 2) + (late() ? POOL : 0), array, 0, length);
        return array;
    }

    /** A square matrix. */
    Object rows(Class<?> element, int id) {
        int oddity = oddity(5, id);
        Object alias = oddity == 1 ? alias(element.arrayType().arrayType()) : null;
        if (alias != null) {
            return alias;
        }
        Object[] rows = (Object[]) Array.newInstance(element.arrayType(), program.length);
        int odd = below(rows.length, id + 1);
        for (int row = 0; row < rows.length; row++) {
            rows[row] = filled(element, oddity == 2 && row == odd, id + 1000 * row);
        }
        switch (oddity) {
            case 3 -> rows[odd] = null;
            case 4 -> rows[odd] = rows[(odd + 1) % rows.length];
            case 5 -> Arrays.fill(rows, odd, rows.length, rows[0]);
            default -> { }
        }
        return give(rows);
    }

    Program.Cell cell(int id) {
        int oddity = oddity(4, id);
        Object alias = oddity > 1 ? alias(Program.Cell.class) : null;
        if (oddity == 1 || alias != null) {
            return (Program.Cell) alias;
        }
        Program.Cell cell = new Program.Cell();
        cell.longField = integer(id + 1);
        cell.intField = (int) integer(id + 2);
        cell.charField = (char) (cell.shortField = (short) (cell.intField >> 8));
        cell.byteField = (byte) cell.longField;
        cell.floatField = (float) (cell.doubleField = real(id + 3));
        cell.reference = shape(id + 4);
        return give(cell);
    }

    /** Early turns see one, two or four classes, by the seed. */
    Program.Shape shape(int id) {
        int oddity = oddity(5, id);
        int usual = (int) (mix(program.seed + id) & 3) + below(1 << program.seed % 3, id + 1);
        return oddity == 5 ? null : Program.SHAPES[usual + oddity & 3];
    }

    Object object(int id) {
        return switch (oddity(8, id + 2)) {
            case 1 -> "text";
            case 2 -> 7;
            case 3 -> new int[1];
            case 4 -> new Program.Ring[1];
            case 5 -> new Object();
            default -> shape(id);
        };
    }

    Object[] objects(int id) {
        Class<?> element = oddity(1, id) == 0 ? Object.class : Program.Shape.class;
        Object[] objects = (Object[]) Array.newInstance(element, program.length);
        Arrays.fill(objects, shape(id + 1));
        objects[below(objects.length, id + 2)] = shape(id + 3);
        return give(objects);
    }

    Class<?> type(int id) {
        int oddity = oddity(CLASSES.length, id);
        return oddity == CLASSES.length ? null : CLASSES[(int) ((program.seed + oddity) % CLASSES.length)];
    }
}
