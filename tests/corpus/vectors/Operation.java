package vectors;

import java.lang.invoke.MethodHandles;
import java.util.List;
import jdk.incubator.vector.ByteVector;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.ShortVector;
import jdk.incubator.vector.Vector;
import jdk.incubator.vector.VectorMask;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorShuffle;
import jdk.incubator.vector.VectorSpecies;

/**
 * One operation of the Vector API on one species. The JIT needs both to be constants, so each case is a hidden copy of
 * this class, with its own class data.
 */
@SuppressWarnings({"unchecked", "rawtypes"})
public final class Operation implements Operands.User {
    private static final List<Object> DATA = classData();
    private static final Kind KIND = (Kind) DATA.get(0);
    private static final VectorSpecies SPECIES = (VectorSpecies) DATA.get(1);
    private static final Object OPERATOR = DATA.get(2);
    private static final VectorSpecies OTHER = (VectorSpecies) DATA.get(3);

    private static List<Object> classData() {
        try {
            return MethodHandles.classData(MethodHandles.lookup(), "_", List.class);
        } catch (IllegalAccessException e) {
            throw new AssertionError(e);
        }
    }

    private static boolean is(Kind kind) {
        return KIND == kind;
    }

    @Override
    public long use(Operands in, Object out, boolean[] flags) {
        Vector a = SPECIES.fromArray(in.first(), in.offset());
        Vector b = SPECIES.fromArray(in.second(), in.offset());
        VectorMask m = VectorMask.fromArray(SPECIES, in.flags(), in.offset());
        int count = in.count();
        if (is(Kind.UNARY)) {
            store(a.lanewise((VectorOperators.Unary) OPERATOR), out, 0);
            store(a.lanewise((VectorOperators.Unary) OPERATOR, m), out, 64);
        } else if (is(Kind.BINARY)) {
            store(a.lanewise((VectorOperators.Binary) OPERATOR, b, m), out, 0);
            store(a.lanewise((VectorOperators.Binary) OPERATOR, b), out, 64);
            store(a.lanewise((VectorOperators.Binary) OPERATOR, count), out, 128);
            store(a.lanewise((VectorOperators.Binary) OPERATOR, 3), out, 192);
        } else if (is(Kind.TERNARY)) {
            store(a.lanewise((VectorOperators.Ternary) OPERATOR, b, a), out, 0);
            store(b.lanewise((VectorOperators.Ternary) OPERATOR, b, a, m), out, 64);
        } else if (is(Kind.COMPARE)) {
            VectorMask holds = a.compare((VectorOperators.Comparison) OPERATOR, b);
            holds.intoArray(flags, 0);
            store(a.blend(b, a.compare((VectorOperators.Comparison) OPERATOR, count, m)), out, 0);
            return holds.trueCount();
        } else if (is(Kind.REDUCE)) {
            VectorOperators.Associative op = (VectorOperators.Associative) OPERATOR;
            return a.reduceLanesToLong(op) * 31 + b.reduceLanesToLong(op, m);
        } else if (is(Kind.CONVERT)) {
            store(a.convertShape((VectorOperators.Conversion) OPERATOR, OTHER, 0), out, 0);
            store(a.reinterpretShape(OTHER, 0), out, 64);
        } else if (is(Kind.MASKS)) {
            VectorMask less = a.lt(b);
            less.and(m).or(VectorMask.fromLong(SPECIES, in.bits())).not().indexInRange(1, count).intoArray(flags, 0);
            store(less.andNot(m).toVector(), out, 0);
            long answers = less.toLong() + m.firstTrue() * 3 + m.lastTrue() * 200 + (m.laneIsSet(0) ? 7 : 0);
            return answers * 4 + (less.anyTrue() ? 1 : 0) + (m.allTrue() ? 2 : 0);
        } else if (is(Kind.MOVES)) {
            int lanes = SPECIES.length();
            store(a.rearrange(VectorShuffle.iota(SPECIES, count, 3, true)), out, 0);
            store(a.slice(count & (lanes - 1), b), out, 64);
            store(a.rearrange(VectorShuffle.iota(SPECIES, count, 1, false), b), out, 128);
            store(b.addIndex(1).blend(count, m), out, 192);
        } else if (is(Kind.MEMORY)) {
            touchSomeLanes(a, m.indexInRange(in.edge(), Operands.LENGTH), in, out);
        } else if (is(Kind.CARRIED)) {
            // The vectors live across a call, a poll and a rare path, and one escapes in the end.
            for (int turn = 0; turn < 6; turn++) {
                a = turn == count ? b.sub(a) : a.add(b, m);
                m = m.not().or(a.lt(b));
                if (in.bits() % 37 == turn) {
                    store(Operands.opaque(a), out, 128);
                }
            }
            store(Operands.opaque(a), out, 0);
            return Operands.opaque(m).toLong();
        }
        return 0;
    }

    /** Masked loads and stores at an array's end, a gather, a scatter and single lanes. */
    private static void touchSomeLanes(Vector vector, VectorMask m, Operands in, Object out) {
        int edge = in.edge();
        int last = SPECIES.length() - 1;
        if (vector instanceof ByteVector v) {
            byte[] from = (byte[]) in.second();
            byte[] to = (byte[]) out;
            ByteVector.fromArray(SPECIES, from, edge, m).add(v).intoArray(to, edge, m);
            ByteVector.fromArray(SPECIES, from, 1, in.map(), 0).withLane(0, v.lane(last)).intoArray(to, 0);
            v.intoArray(to, 64, in.map(), 1);
        }
        if (vector instanceof ShortVector v) {
            short[] from = (short[]) in.second();
            short[] to = (short[]) out;
            ShortVector.fromArray(SPECIES, from, edge, m).add(v).intoArray(to, edge, m);
            ShortVector.fromArray(SPECIES, from, 1, in.map(), 0).withLane(0, v.lane(last)).intoArray(to, 0);
            v.intoArray(to, 64, in.map(), 1);
        }
        if (vector instanceof IntVector v) {
            int[] from = (int[]) in.second();
            int[] to = (int[]) out;
            IntVector.fromArray(SPECIES, from, edge, m).add(v).intoArray(to, edge, m);
            IntVector.fromArray(SPECIES, from, 1, in.map(), 0).withLane(0, v.lane(last)).intoArray(to, 0);
            v.intoArray(to, 64, in.map(), 1);
        }
        if (vector instanceof LongVector v) {
            long[] from = (long[]) in.second();
            long[] to = (long[]) out;
            LongVector.fromArray(SPECIES, from, edge, m).add(v).intoArray(to, edge, m);
            LongVector.fromArray(SPECIES, from, 1, in.map(), 0).withLane(0, v.lane(last)).intoArray(to, 0);
            v.intoArray(to, 64, in.map(), 1);
        }
        if (vector instanceof FloatVector v) {
            float[] from = (float[]) in.second();
            float[] to = (float[]) out;
            FloatVector.fromArray(SPECIES, from, edge, m).add(v).intoArray(to, edge, m);
            FloatVector.fromArray(SPECIES, from, 1, in.map(), 0).withLane(0, v.lane(last)).intoArray(to, 0);
            v.intoArray(to, 64, in.map(), 1);
        }
        if (vector instanceof DoubleVector v) {
            double[] from = (double[]) in.second();
            double[] to = (double[]) out;
            DoubleVector.fromArray(SPECIES, from, edge, m).add(v).intoArray(to, edge, m);
            DoubleVector.fromArray(SPECIES, from, 1, in.map(), 0).withLane(0, v.lane(last)).intoArray(to, 0);
            v.intoArray(to, 64, in.map(), 1);
        }
    }

    private static void store(Vector vector, Object array, int index) {
        if (vector instanceof ByteVector bytes) bytes.intoArray((byte[]) array, index);
        if (vector instanceof ShortVector shorts) shorts.intoArray((short[]) array, index);
        if (vector instanceof IntVector ints) ints.intoArray((int[]) array, index);
        if (vector instanceof LongVector longs) longs.intoArray((long[]) array, index);
        if (vector instanceof FloatVector floats) floats.intoArray((float[]) array, index);
        if (vector instanceof DoubleVector doubles) doubles.intoArray((double[]) array, index);
    }
}
