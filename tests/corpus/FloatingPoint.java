import static support.Check.*;

/** Float and double operators with NaN, signed zeros, infinities and denormals. */
public class FloatingPoint {
    static void floats(float a, float b) {
        mix(a + b); mix(a - b); mix(a * b); mix(a / b); mix(a % b); mix(-a); mix(a * b + a);
        mix(a < b); mix(a <= b); mix(a == b); mix(a != b); mix(a >= b); mix(a > b); mix(!(a < b)); mix(!(a >= b));
        mix(Math.min(a, b)); mix(Math.max(a, b)); mix(Math.abs(a)); mix(Math.round(a)); mix(Float.compare(a, b));
    }

    static void doubles(double a, double b) {
        mix(a + b); mix(a - b); mix(a * b); mix(a / b); mix(a % b); mix(-a); mix(a * b + a);
        mix(a < b); mix(a <= b); mix(a == b); mix(a != b); mix(a >= b); mix(a > b); mix(!(a < b)); mix(!(a >= b));
        mix(Math.min(a, b)); mix(Math.max(a, b)); mix(Math.abs(a)); mix(Math.round(a)); mix(Double.compare(a, b));
        mix(Math.sqrt(a)); mix(Math.floor(a)); mix(Math.ceil(a)); mix(Math.rint(a));
    }

    /** Identities of the reals that do not hold here. */
    static void falseIdentities(double a, float f) {
        mix(a + 0.0); mix(a - 0.0); mix(0.0 - a); mix(a * 0.0); mix(a - a); mix(a / a); mix(a == a); mix(a != a);
        mix(a / 10); mix(a + 1e16 - 1e16); mix(a * 2 / 2); mix(a < 1 ? a : 1); mix(a % 1);
        mix(f + 0f); mix(0f - f); mix(f * 0f); mix(f - f); mix(f == f); mix(f / 3); mix(f + 1f + 2f);
    }

    static void folded() {
        double zero = 0, nan = Double.NaN, half = 5.5;
        float big = Float.MAX_VALUE;
        mix(-zero); mix(1 / -zero); mix(zero == -zero); mix(zero / zero); mix(nan < zero); mix(nan >= zero);
        mix(-half % 2); mix(half % zero); mix(big * 2); mix(big % 7); mix((int) nan); mix((long) big);
    }

    public static void main(String[] args) {
        int n = DOUBLES.length;
        for (int i = 0; i < HOT; i++) floats(i * 0.37f, i % 100 + 1);
        for (int i = 0; i < n * n; i++) floats((float) DOUBLES[i / n], (float) DOUBLES[i % n]);
        report("float");
        for (int i = 0; i < HOT; i++) doubles(i * 0.37, i % 100 + 1);
        for (int i = 0; i < n * n; i++) doubles(DOUBLES[i / n], DOUBLES[i % n]);
        report("double");
        for (int i = 0; i < HOT; i++) falseIdentities(DOUBLES[i % n], (float) DOUBLES[i % n]);
        report("false identities");
        for (int i = 0; i < HOT; i++) folded();
        report("folded");
        for (double value : DOUBLES) {
            mix(StrictMath.sin(value)); mix(StrictMath.log(value)); mix(StrictMath.pow(value, 1.5));
            mix(Double.toString(value)); mix(Float.toString((float) value));
        }
        report("library");
    }
}
