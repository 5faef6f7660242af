import static support.Check.*;

import java.io.Serializable;
import java.lang.reflect.Array;

/** Casts, {@code instanceof} and array stores, over a hierarchy deeper than any display, with interfaces and arrays. */
public class TypeChecks {
    interface I {}
    interface J extends I {}
    interface K {}
    interface M1 {} interface M2 {} interface M3 {} interface M4 {} interface M5 {} interface M6 {}
    interface Many extends M1, M2, M3, M4, M5, M6, J, K, Cloneable, Serializable {}

    static class L1 {}
    static class L2 extends L1 {}
    static class L3 extends L2 implements I {}
    static class L4 extends L3 {} static class L5 extends L4 {} static class L6 extends L5 {}
    static class L7 extends L6 {} static class L8 extends L7 {} static class L9 extends L8 {}
    static class L10 extends L9 {} static class L11 extends L10 {} static class L12 extends L11 {}
    static class L13 extends L12 {} static class L14 extends L13 {} static class L15 extends L14 {}
    static class L16 extends L15 {} static class L17 extends L16 implements J {} static class L18 extends L17 {}
    static class L19 extends L18 {}
    static final class L20 extends L19 implements Many {}
    static class Side2 extends L1 implements K {}
    static class Side17 extends L16 {}
    static class Side18 extends Side17 implements M4 {}

    static final Object[] VALUES = {
        new L20(), new L1(), new L2(), new L3(), new L14(), new L15(), new L16(), new L17(), new L18(), new L19(),
        new Side2(), new Side17(), new Side18(), new Object(), "text", new int[1], new byte[1], new boolean[1],
        new int[1][1], new Object[1], new Object[1][1], new L1[1], new L15[1], new L17[1], new L20[1], new Side18[1],
        new L18[1][1], new I[1], new Many[1], new J[1][1], new Cloneable[1], new String[1], null,
    };

    static void tests(Object o) {
        mix(o instanceof Object); mix(o instanceof L1); mix(o instanceof L2);
        mix(o instanceof L14); mix(o instanceof L15);
        mix(o instanceof L16); mix(o instanceof L17); mix(o instanceof L18);
        mix(o instanceof L20); mix(o instanceof Side17);
        mix(o instanceof I); mix(o instanceof J); mix(o instanceof K); mix(o instanceof M4); mix(o instanceof M6);
        mix(o instanceof Cloneable); mix(o instanceof Serializable); mix(o instanceof int[]); mix(o instanceof byte[]);
        mix(o instanceof Object[]); mix(o instanceof Object[][]); mix(o instanceof L1[]); mix(o instanceof L15[]);
        mix(o instanceof L17[]); mix(o instanceof L16[][]); mix(o instanceof I[]); mix(o instanceof I[][]);
        mix(o instanceof Cloneable[]); mix(o instanceof Serializable[]); mix(o instanceof M4[]);
    }

    static Object cast(int which, Object o) {
        return switch (which) {
            case 0 -> (L1) o;
            case 1 -> (L15) o;
            case 2 -> (L16) o;
            case 3 -> (L18) o;
            case 4 -> (L20) o;
            case 5 -> (J) o;
            case 6 -> (Serializable) o;
            case 7 -> (Object[]) o;
            case 8 -> (L17[]) o;
            case 9 -> (I[]) o;
            default -> (int[]) o;
        };
    }

    static boolean casts(int which, Object o) {
        try {
            return cast(which, o) == o;
        } catch (ClassCastException e) {
            return false;
        }
    }

    static boolean stores(Object[] array, Object value) {
        try {
            array[0] = value;
            return array[0] == value;
        } catch (ArrayStoreException e) {
            return false;
        }
    }

    public static void main(String[] args) {
        for (int i = 0; i < 2 * HOT; i++) tests(VALUES[i < HOT ? 0 : i % VALUES.length]);
        report("instanceof");
        for (int i = 0; i < HOT; i++) mix(casts(i % 7, VALUES[0]));
        for (int i = 0; i < HOT; i++) mix(casts(i / VALUES.length % 11, VALUES[i % VALUES.length]));
        report("casts");
        Object[] exact = new L20[1];
        for (int i = 0; i < HOT; i++) mix(stores(exact, VALUES[0]));
        for (Object element : VALUES) {
            if (element == null) continue;
            Object[] array = (Object[]) Array.newInstance(element.getClass(), 1);
            for (Object value : VALUES) {
                mix(stores(array, value));
                if (element instanceof Object[] itself) mix(stores(itself, value));
            }
        }
        report("array stores");
    }
}
