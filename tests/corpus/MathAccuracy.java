// modes: int default eager
import static support.Check.*;

import java.util.Random;
import java.util.function.DoubleUnaryOperator;

/** {@code Math} stays close to {@code StrictMath}, and gives the same bits before and after it is compiled. */
public class MathAccuracy {
    /** Some of the doubles that lie nearest to a multiple of pi/2. */
    static final double[] HARD_ANGLES = {0x1.6ac5b262ca1ffp849, 0x1.921fb54442d18p0, 0x1.6c6cbc45dc8dep5, 0x1.b951f1572eba5p23};

    static void compare(String name, DoubleUnaryOperator fast, DoubleUnaryOperator strict) {
        Random random = new Random(1);
        double[] arguments = new double[2 * HOT];
        for (int i = 0; i < arguments.length; i++) {
            arguments[i] = Math.scalb(0.5 + random.nextDouble(), i % 2 == 0 ? 0 : random.nextInt(1000) - 30);
        }
        System.arraycopy(HARD_ANGLES, 0, arguments, 0, HARD_ANGLES.length);
        double[] first = new double[arguments.length];
        int far = 0, changed = 0;
        for (int i = 0; i < arguments.length; i++) {
            first[i] = fast.applyAsDouble(arguments[i]);
            double expected = strict.applyAsDouble(arguments[i]);
            if (Math.abs(first[i] - expected) > Math.ulp(expected)) far++;
        }
        for (int i = 0; i < arguments.length; i++) {
            if (Double.compare(first[i], fast.applyAsDouble(arguments[i])) != 0) changed++;
        }
        show(name, "far:", far, "changed:", changed);
    }

    static double ofConstants() {
        return Math.cos(0x1.6ac5b262ca1ffp849) * Math.log10(0.7) * Math.pow(2921, 0.5);
    }

    public static void main(String[] args) {
        compare("sin", Math::sin, StrictMath::sin);
        compare("cos", Math::cos, StrictMath::cos);
        compare("tan", Math::tan, StrictMath::tan);
        compare("log", Math::log, StrictMath::log);
        compare("log10", Math::log10, StrictMath::log10);
        compare("exp", Math::exp, StrictMath::exp);
        compare("pow", x -> Math.pow(x, 0.3), x -> StrictMath.pow(x, 0.3));
        int roots = 0, powers = 0, constants = 0;
        double interpreted = ofConstants();
        for (int i = 0; i < 3 * HOT; i++) {
            if (Math.pow(i, 0.5) != Math.sqrt(i)) roots++;
            if (ofConstants() != interpreted) constants++;
        }
        for (int n = 0; n <= 22; n++) {
            if (Math.log10(Math.pow(10, n)) != n) powers++;
        }
        show("wrong roots:", roots, "powers of ten:", powers, "constants:", constants);
        show(Math.pow(-0.0, 0.5), Math.pow(Double.NEGATIVE_INFINITY, 0.5), Math.pow(-1, 0.5));
    }
}
