/** Hashes that depend on no address, and on no NaN's bits. Never compiled, so that a wrong fold cannot reach them. */
final class Checksum {
    private Checksum() {}

    static int of(Object object) {
        return of(object, 2);
    }

    /** Hashes the static fields that programs write, and clears them. */
    static int takeStatics() {
        int hash = of(Program.booleanStatic, Program.byteStatic, Program.charStatic, Program.shortStatic,
                Program.intStatic, Program.longStatic, Program.floatStatic, Program.doubleStatic);
        hash = hash * 31 + of(Program.escaped);
        Program.booleanStatic = false;
        Program.doubleStatic = Program.floatStatic = Program.longStatic = Program.intStatic = 0;
        Program.shortStatic = Program.byteStatic = 0;
        Program.charStatic = 0;
        Program.escaped = null;
        return hash;
    }

    private static int of(boolean z, byte b, char c, short s, int i, long l, float f, double d) {
        int hash = ((((z ? 1 : 0) * 31 + b) * 31 + c) * 31 + s) * 31 + i;
        return ((hash * 31 + of(l)) * 31 + Float.floatToIntBits(f)) * 31 + of(Double.doubleToLongBits(d));
    }

    private static int of(long value) {
        return (int) value * 31 + (int) (value >>> 32);
    }

    private static int of(Object object, int depth) {
        if (object == null || depth < 0) {
            return 0;
        }
        int hash = object.getClass().getName().hashCode();
        if (object instanceof int[] array) {
            for (int element : array) hash = hash * 31 + element;
        } else if (object instanceof long[] array) {
            for (long element : array) hash = (hash * 31 + (int) element) * 31 + (int) (element >>> 32);
        } else if (object instanceof byte[] array) {
            for (byte element : array) hash = hash * 31 + element;
        } else if (object instanceof short[] array) {
            for (short element : array) hash = hash * 31 + element;
        } else if (object instanceof char[] array) {
            for (char element : array) hash = hash * 31 + element;
        } else if (object instanceof boolean[] array) {
            for (boolean element : array) hash = hash * 31 + (element ? 1 : 0);
        } else if (object instanceof float[] array) {
            for (float element : array) hash = hash * 31 + Float.floatToIntBits(element);
        } else if (object instanceof double[] array) {
            for (double element : array) hash = hash * 31 + of(Double.doubleToLongBits(element));
        } else if (object instanceof Object[] array) {
            // An array may hold itself in every element.
            for (Object element : array) hash = hash * 31 + (element == array ? 1 : of(element, depth - 1));
        } else if (object instanceof Program.Cell cell) {
            hash = of(cell.booleanField, cell.byteField, cell.charField, cell.shortField,
                    cell.intField, cell.longField, cell.floatField, cell.doubleField);
            hash = (hash * 31 + cell.volatileField) * 31 + (Thread.holdsLock(cell) ? 1 : 0);
            hash = (hash * 31 + of(cell.reference, depth - 1)) * 31 + (cell.next == null ? 0 : cell.next.intField);
        } else if (object instanceof Program.Pair pair) {
            hash = (pair.first * 31 + of(pair.second)) * 31 + of(pair.link, depth - 1);
            hash += Thread.holdsLock(pair) ? 1 : 0;
        } else if (object instanceof Program.Figure figure) {
            hash += figure.size;
        } else if (object instanceof Program.Failure failure) {
            hash += failure.code;
        } else if (object instanceof Integer box) {
            hash += box;
        }
        return hash;
    }
}
