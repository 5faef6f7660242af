// flags: --add-modules jdk.incubator.vector
// crease-flags: -XX:CompileCommand=compileonly,vectors.Operation*::* -XX:CompileCommand=inline,vectors.Operation*::*
// crease-flags: -XX:CompileCommand=dontinline,*::$noinline$*
// modes: int eager gcstress-eager
// variants: -Xvector=128 -Xvector=256 -Xdeoptstress=40
// gcstress: 20000
import static support.Check.mix;
import static support.Check.report;

import java.io.InputStream;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorShape;
import jdk.incubator.vector.VectorSpecies;
import vectors.Kind;
import vectors.Operands;

/**
 * Each operator of the Vector API on each type of lane, with random and edge inputs. The cases take the shapes in turn;
 * with the argument {@code all}, each takes every shape.
 */
public class VectorApi {
    static final List<Class<?>> ELEMENTS = List.of(byte.class, short.class, int.class, long.class, float.class, double.class);
    static final int[] SHAPES = {512, 64, 256, 128, 512};
    /** Their last bits may differ between interpreted and compiled code, on HotSpot too. */
    static final Set<String> INEXACT = Set.of("SIN", "COS", "TAN", "ASIN", "ACOS", "ATAN", "ATAN2", "EXP", "EXPM1", "LOG",
            "LOG10", "LOG1P", "CBRT", "SINH", "COSH", "TANH", "POW", "HYPOT");
    /** Enough for `-Xeager` to compile a case, with some dozens to spare. */
    static final int RUNS = 160;
    static final int INPUTS = 40;
    static final Map<Class<?>, List<Operands>> OPERANDS = new HashMap<>();

    static byte[] template;
    static boolean takesAllShapes;
    static int cases;

    static VectorSpecies<?> species(Class<?> element, int bits) {
        return VectorSpecies.of(element, VectorShape.forBitSize(bits));
    }

    static void check(Kind kind, Class<?> element, Object operator, Class<?> result) throws Exception {
        for (int shape = 0; shape < (takesAllShapes ? 4 : 1); shape++) {
            int number = takesAllShapes ? shape : cases % SHAPES.length;
            int otherBits = SHAPES[kind == Kind.CONVERT ? cases / SHAPES.length % SHAPES.length : number];
            cases++;
            run(kind, species(element, SHAPES[number]), operator, species(result, otherBits));
            report(kind + " " + operator + " " + element + " " + SHAPES[number] + " " + otherBits);
        }
    }

    static void run(Kind kind, VectorSpecies<?> species, Object operator, VectorSpecies<?> other) throws Exception {
        List<Object> data = List.of(kind, species, operator, other);
        Class<?> copy = Operands.lookup().defineHiddenClassWithClassData(template, data, true).lookupClass();
        Operands.User user = (Operands.User) copy.getConstructor().newInstance();
        for (int run = 0; run < RUNS; run++) {
            Object out = Array.newInstance(other.elementType(), Operands.LENGTH);
            boolean[] flags = new boolean[64];
            try {
                mix(user.use(OPERANDS.get(species.elementType()).get(run % INPUTS), out, flags));
            } catch (ArithmeticException e) {
                mix(-1);
            }
            if (run >= RUNS - INPUTS) mix(Arrays.deepHashCode(new Object[] {out, flags}));
        }
    }

    static void checkOperator(VectorOperators.Operator operator, Class<?> element) throws Exception {
        if (operator instanceof VectorOperators.Conversion<?, ?> conversion) {
            if (conversion.domainType() == element) check(Kind.CONVERT, element, operator, conversion.rangeType());
            return;
        }
        if (!operator.compatibleWith(element)) return;
        if (operator instanceof VectorOperators.Unary) check(Kind.UNARY, element, operator, element);
        if (operator instanceof VectorOperators.Binary) check(Kind.BINARY, element, operator, element);
        if (operator instanceof VectorOperators.Ternary) check(Kind.TERNARY, element, operator, element);
        if (operator instanceof VectorOperators.Comparison) check(Kind.COMPARE, element, operator, element);
        if (Set.of("ADD", "MUL", "MIN", "MAX", "AND", "OR", "XOR").contains(operator.name())) {
            check(Kind.REDUCE, element, operator, element);
        }
    }

    /** JDK 17 has some operators for types that it cannot apply them to. */
    static void checkIfDefined(VectorOperators.Operator operator, Class<?> element) throws Exception {
        try {
            checkOperator(operator, element);
        } catch (UnsupportedOperationException | IllegalArgumentException | AssertionError e) {
            report(operator + " is not defined for " + element);
        }
    }

    public static void main(String[] args) throws Exception {
        takesAllShapes = args.length > 0;
        try (InputStream in = Operands.class.getResourceAsStream("Operation.class")) {
            template = in.readAllBytes();
        }
        List<VectorOperators.Operator> operators = new ArrayList<>();
        for (Field field : VectorOperators.class.getFields()) {
            if (field.get(null) instanceof VectorOperators.Operator operator && !INEXACT.contains(operator.name())) {
                operators.add(operator);
            }
        }
        operators.sort(Comparator.comparing(VectorOperators.Operator::name));
        Random random = new Random(1);
        for (Class<?> element : ELEMENTS) {
            List<Operands> operands = new ArrayList<>();
            for (int i = 0; i < INPUTS; i++) operands.add(Operands.random(element, random));
            OPERANDS.put(element, operands);
            for (VectorOperators.Operator operator : operators) checkIfDefined(operator, element);
            for (Kind kind : List.of(Kind.MASKS, Kind.MOVES, Kind.MEMORY, Kind.CARRIED)) {
                for (int again = 0; again < (takesAllShapes ? 1 : 4); again++) check(kind, element, "", element);
            }
        }
    }
}
