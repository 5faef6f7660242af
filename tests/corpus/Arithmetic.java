import static support.Check.*;

/** Int and long operators at their edges, with variable and with constant operands. */
public class Arithmetic {
    static void ints(int a, int b) {
        mix(a + b); mix(a - b); mix(a * b); mix(-a); mix(~a);
        mix(a & b); mix(a | b); mix(a ^ b);
        mix(a << b); mix(a >> b); mix(a >>> b);
        mix(a < b); mix(a <= b); mix(a == b); mix(a != b); mix(a >= b); mix(a > b);
        mix(a < 0); mix(a <= 0); mix(a == 0); mix(a != 0); mix(a >= 0); mix(a > 0);
        try {
            mix(a / b);
            mix(a % b);
        } catch (ArithmeticException e) {
            mix(a);
        }
    }

    static void longs(long a, long b) {
        mix(a + b); mix(a - b); mix(a * b); mix(-a); mix(~a);
        mix(a & b); mix(a | b); mix(a ^ b);
        mix(a << b); mix(a >> b); mix(a >>> b);
        mix(a < b); mix(a <= b); mix(a == b); mix(a != b); mix(a >= b); mix(a > b);
        try {
            mix(a % b);
            mix(a / b);
        } catch (ArithmeticException e) {
            mix(a);
        }
    }

    static void intConstants(int a) {
        mix(a + 0); mix(0 - a); mix(a - a); mix(a ^ a); mix(a & -1); mix(a | -1); mix(a - Integer.MIN_VALUE);
        mix(a * 0); mix(a * -1); mix(a * 8); mix(a * 9); mix(a * Integer.MIN_VALUE); mix(a + 1 > a); mix(a - 1 < a);
        mix(a / 1); mix(a / -1); mix(a / 2); mix(a / -8); mix(a / 3); mix(a / 7); mix(a / -10); mix(a / 1000);
        mix(a % 1); mix(a % -1); mix(a % 2); mix(a % -8); mix(a % 3); mix(a % 7); mix(a % -10); mix(a % 1000);
        mix(a / Integer.MIN_VALUE); mix(a % Integer.MIN_VALUE); mix(a / Integer.MAX_VALUE); mix(a * 2 / 2);
    }

    static void longConstants(long a) {
        mix(a + 0); mix(0 - a); mix(a - a); mix(a & 0xffffffffL); mix(a | 0x80000000L); mix(a + 0x80000000L);
        mix(a * -1); mix(a * (1L << 32)); mix(a * Long.MIN_VALUE); mix(a + 1 > a); mix(a < 0x80000000L);
        mix(a / 1); mix(a / -1); mix(a / 2); mix(a / -8); mix(a / 3); mix(a / 7); mix(a / -10); mix(a / (1L << 40));
        mix(a % 1); mix(a % -1); mix(a % 2); mix(a % -8); mix(a % 3); mix(a % 7); mix(a % -10); mix(a % (1L << 40));
        mix(a / Long.MIN_VALUE); mix(a % Long.MIN_VALUE); mix(a / Long.MAX_VALUE);
    }

    /** The operands are locals, so that javac leaves the folding to the JIT. */
    static void folded() {
        int min = Integer.MIN_VALUE, minusOne = -1, count = 33, zero = 0;
        long longMin = Long.MIN_VALUE;
        mix(min / minusOne); mix(min % minusOne); mix(-min); mix(min >>> count); mix(minusOne << minusOne);
        mix(longMin / minusOne); mix(longMin % minusOne); mix(longMin >> count + 32); mix(longMin >>> minusOne);
        try {
            int unused = min / zero;
            mix(false);
        } catch (ArithmeticException e) {
            mix(true);
        }
    }

    /** Library methods that a JIT may replace by instructions. */
    static void library(int a, long b) {
        mix(Integer.bitCount(a)); mix(Integer.numberOfLeadingZeros(a)); mix(Integer.numberOfTrailingZeros(a));
        mix(Long.bitCount(b)); mix(Long.numberOfLeadingZeros(b)); mix(Long.numberOfTrailingZeros(b));
        mix(Integer.reverseBytes(a)); mix(Long.reverseBytes(b)); mix(Short.reverseBytes((short) a));
        mix(Integer.rotateLeft(a, (int) b)); mix(Long.rotateRight(b, a)); mix(Long.compareUnsigned(a, b));
        mix(Math.abs(a)); mix(Math.abs(b)); mix(Math.min(a, (int) b));
        mix(Math.max(a, b)); mix(Math.multiplyHigh(a, b));
        try {
            mix(Math.addExact(a, (int) b));
            mix(Math.multiplyExact(b, b));
        } catch (ArithmeticException e) {
            mix(e.getMessage());
        }
    }

    public static void main(String[] args) {
        int n = INTS.length;
        for (int i = 0; i < HOT; i++) ints(i, i % 100 + 1);
        for (int i = 0; i < n * n; i++) ints(INTS[i / n], INTS[i % n]);
        report("int");
        for (int i = 0; i < HOT; i++) longs(i, i % 100 + 1);
        for (int i = 0; i < n * n; i++) longs(LONGS[i / n], LONGS[i % n]);
        report("long");
        for (int i = 0; i < HOT; i++) intConstants(INTS[i % n] + i / n);
        report("int with constants");
        for (int i = 0; i < HOT; i++) longConstants(LONGS[i % n] + i / n);
        report("long with constants");
        for (int i = 0; i < HOT; i++) folded();
        report("folded");
        for (int i = 0; i < HOT; i++) library(INTS[i / n % n], LONGS[i % n]);
        report("library");
    }
}
