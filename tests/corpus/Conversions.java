import static support.Check.*;

/** Every primitive conversion, alone and in chains, and narrow fields and results. */
public class Conversions {
    static byte staticByte;
    static char staticChar;
    static short staticShort;
    byte b;
    boolean z;
    char c;
    short s;
    float f;
    long j;

    static void fromInt(int x) {
        mix((byte) x); mix((char) x); mix((short) x); mix((long) x); mix((float) x); mix((double) x);
        mix((char) (byte) x); mix((short) (char) x); mix((byte) (short) x); mix((int) (float) x); mix((int) (long) x);
        mix((long) (x + 1)); mix((long) x + 1); mix(x & 0xffffffffL); mix((byte) x & 0xff); mix((char) x < 0x8000);
    }

    static void fromLong(long x) {
        mix((int) x); mix((float) x); mix((double) x); mix((byte) x); mix((char) x);
        mix((long) (double) x); mix((int) (x >> 32)); mix((int) x < 0); mix((int) x == 0); mix((float) (x | 1L << 36));
    }

    static void fromDouble(double x) {
        float f = (float) x;
        mix((int) x); mix((long) x); mix((byte) x); mix((char) x); mix((short) x); mix((int) (long) x);
        mix(f); mix((int) f); mix((long) f); mix((byte) f); mix((char) f);
        mix(Float.intBitsToFloat(Float.floatToRawIntBits(f)));
        mix(Double.longBitsToDouble(Double.doubleToRawLongBits(x)));
    }

    /** A narrow store must leave its neighbours alone, and a load must extend as its type says. */
    void fields(int x) {
        b += x; c -= x; s *= x | 1; z ^= x < 0; f += x; j -= x;
        staticByte >>>= 1; staticByte ^= x; staticChar += x; staticShort -= x;
        mix(b); mix(z); mix(c); mix(s); mix(f); mix(j); mix(staticByte); mix(staticChar); mix(staticShort);
    }

    static short narrow(byte b, char c, boolean z) {
        return (short) (z ? b : c);
    }

    public static void main(String[] args) {
        int n = INTS.length;
        for (int i = 0; i < HOT; i++) fromInt(INTS[i % n] - i / n);
        report("from int");
        for (int i = 0; i < HOT; i++) fromLong(LONGS[i % n] - i / n);
        report("from long");
        for (int i = 0; i < HOT; i++) fromDouble(i);
        for (double value : DOUBLES) fromDouble(value);
        report("from double and float");
        Conversions holder = new Conversions();
        for (int i = 0; i < HOT; i++) holder.fields(INTS[i % n] + i);
        report("fields");
        for (int i = 0; i < HOT; i++) mix(narrow((byte) i, (char) -i, i % 3 == 0));
        report("arguments and results");
    }
}
