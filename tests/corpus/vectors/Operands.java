package vectors;

import java.lang.invoke.MethodHandles;
import java.lang.reflect.Array;
import java.util.Random;
import support.Check;

/** The inputs of one run of an {@link Operation}. A vector that starts at {@code edge} may reach beyond its array. */
public record Operands(Object first, Object second, boolean[] flags, int[] map, int offset, int edge, int count, long bits) {
    public static final int LENGTH = 256;

    public interface User {
        long use(Operands in, Object out, boolean[] flags);
    }

    public static MethodHandles.Lookup lookup() {
        return MethodHandles.lookup();
    }

    public static <T> T opaque(T object) {
        return $noinline$same(object);
    }

    private static <T> T $noinline$same(T object) {
        return object;
    }

    public static Operands random(Class<?> element, Random random) {
        boolean[] flags = new boolean[LENGTH];
        int share = random.nextInt(6);
        for (int i = 0; i < LENGTH; i++) flags[i] = random.nextInt(5) < share;
        Object first = numbers(element, random);
        Object second = numbers(element, random);
        for (int i = 0; i < LENGTH; i += 1 + random.nextInt(9)) Array.set(second, i, Array.get(first, i));
        int[] map = random.ints(LENGTH, 0, 64).toArray();
        int edge = LENGTH - random.nextInt(1 << random.nextInt(8));
        return new Operands(first, second, flags, map, random.nextInt(64), edge, random.nextInt(70) - 3, random.nextLong());
    }

    /** One in four is an edge case. */
    private static Object numbers(Class<?> element, Random random) {
        Object array = Array.newInstance(element, LENGTH);
        for (int i = 0; i < LENGTH; i++) {
            boolean isEdge = random.nextInt(4) == 0;
            long whole = isEdge ? Check.LONGS[random.nextInt(Check.LONGS.length)] : random.nextLong() >> random.nextInt(64);
            double real = isEdge ? Check.DOUBLES[random.nextInt(Check.DOUBLES.length)] : whole / 7.0;
            if (array instanceof byte[] bytes) bytes[i] = (byte) whole;
            if (array instanceof short[] shorts) shorts[i] = (short) whole;
            if (array instanceof int[] ints) ints[i] = (int) whole;
            if (array instanceof long[] longs) longs[i] = whole;
            if (array instanceof float[] floats) floats[i] = (float) real;
            if (array instanceof double[] doubles) doubles[i] = real;
        }
        return array;
    }
}
