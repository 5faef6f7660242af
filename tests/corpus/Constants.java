import static support.Check.*;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;

/** What a JIT may treat as constant, and what only looks it. */
public class Constants {
    static final class Cell {
        int value;
    }

    /** Its readers get hot while the fields still hold their defaults. */
    static class Early {
        static final long BEFORE = total();
        static final int NUMBER = Integer.parseInt("42");
        static final long BETWEEN = total();
        static final Object OBJECT = new Object();
        static final long AFTER = total();

        static int read() {
            return NUMBER + (OBJECT == null ? 0 : 1000);
        }

        static long total() {
            long sum = 0;
            for (int i = 0; i < 5 * HOT; i++) sum += read();
            return sum;
        }
    }

    static final int SEED = Integer.parseInt("-129");
    static final boolean BOOLEAN = SEED < 0;
    static final byte BYTE = (byte) (SEED + 1);
    static final char CHAR = (char) SEED;
    static final short SHORT = (short) SEED;
    static final long LONG = (long) SEED << 33;
    static final float FLOAT = 0f * SEED;
    static final double DOUBLE = Math.sqrt(SEED);
    static final Object NOTHING = null;
    static final String COPY = new String("literal");
    static final int[] ARRAY = new int[3];
    static final Cell CELL = new Cell();
    static int mutable;

    static void everyType() {
        mix(BOOLEAN); mix(BYTE); mix(CHAR); mix(SHORT); mix(SEED); mix(LONG); mix(FLOAT); mix(DOUBLE);
        mix(NOTHING == null); mix(COPY == "literal"); mix(COPY.intern() == "literal"); mix(ARRAY.length);
    }

    static int contents() {
        return ARRAY[1] + CELL.value * 10 + mutable * 100;
    }

    /** The objects move between the uses of their constants. */
    static boolean acrossCollection(boolean collect, Object text, Object type, Object cell) {
        boolean before = text == "moved" && type == Cell.class && cell == CELL;
        if (collect) System.gc();
        CELL.value++;
        return before && text == "moved" && type == Cell.class && cell == CELL;
    }

    static void dot() {
        System.out.write('.');
    }

    public static void main(String[] args) {
        show("during initialisation", Early.BEFORE, Early.BETWEEN, Early.AFTER, Early.total());
        for (int i = 0; i < HOT; i++) everyType();
        report("every type");

        for (int i = 0; i < HOT; i++) contents();
        ARRAY[1] = 1;
        CELL.value = 2;
        mutable = 3;
        show("contents", contents());

        for (int i = 0; i < HOT; i++) mix(acrossCollection(i % 500 == 0, "moved", Cell.class, CELL));
        report("collections");
        show(CELL.value);

        PrintStream console = System.out;
        ByteArrayOutputStream first = new ByteArrayOutputStream(), second = new ByteArrayOutputStream();
        System.setOut(new PrintStream(first));
        for (int i = 0; i < 3 * HOT; i++) {
            if (i == 2 * HOT) System.setOut(new PrintStream(second));
            dot();
        }
        System.setOut(console);
        dot();
        show("setOut", first.size(), second.size());
    }
}
