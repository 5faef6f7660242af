// modes: default eager gcstress-eager
// gcstress: 20000
import static support.Check.*;

import java.lang.reflect.Field;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Random;
import sun.misc.Unsafe;

/** Sorts, big divisions and shifts, and copies of raw memory, which compiled code leaves to the VM. */
public class BulkOperations {
    static final Random RANDOM = new Random(1);

    static void sort(int length) {
        int[] ints = new int[length];
        long[] longs = new long[length];
        float[] floats = new float[length];
        double[] doubles = new double[length];
        for (int i = 0; i < length; i++) {
            boolean isEdge = RANDOM.nextBoolean();
            ints[i] = isEdge ? INTS[RANDOM.nextInt(INTS.length)] : RANDOM.nextInt();
            longs[i] = isEdge ? LONGS[RANDOM.nextInt(LONGS.length)] : RANDOM.nextLong();
            doubles[i] = isEdge ? DOUBLES[RANDOM.nextInt(DOUBLES.length)] : RANDOM.nextDouble() - 0.5;
            floats[i] = (float) -doubles[i];
        }
        int from = length / 9;
        int to = length - length / 7;
        Arrays.sort(ints, from, to);
        Arrays.sort(longs, from, to);
        Arrays.sort(floats, from, to);
        Arrays.sort(doubles, from, to);
        mix(Arrays.hashCode(ints));
        mix(Arrays.hashCode(longs));
        mix(Arrays.hashCode(floats));
        mix(Arrays.hashCode(doubles));
    }

    static BigInteger number(int bits) {
        return RANDOM.nextInt(3) == 0 ? BigInteger.ONE.shiftLeft(bits).subtract(BigInteger.ONE) : new BigInteger(bits, RANDOM);
    }

    static void divide(BigInteger x, BigInteger y) {
        mix(Arrays.hashCode(x.divideAndRemainder(y)));
        mix(x.shiftLeft(RANDOM.nextInt(100)).hashCode());
        mix(x.negate().shiftRight(RANDOM.nextInt(100)).hashCode());
        mix(x.multiply(y).mod(y).signum());
    }

    static void copy(Unsafe unsafe, int length) {
        byte[] bytes = new byte[length + 40];
        RANDOM.nextBytes(bytes);
        long base = Unsafe.ARRAY_BYTE_BASE_OFFSET;
        unsafe.copyMemory(bytes, base + RANDOM.nextInt(40), bytes, base + RANDOM.nextInt(40), length);
        unsafe.setMemory(bytes, base + RANDOM.nextInt(40), length / 2, (byte) length);
        long address = unsafe.allocateMemory(bytes.length);
        unsafe.copyMemory(bytes, base, null, address, bytes.length);
        unsafe.setMemory(address + RANDOM.nextInt(40), length / 3, (byte) ~length);
        unsafe.copyMemory(null, address + RANDOM.nextInt(40), bytes, base, length);
        unsafe.freeMemory(address);
        mix(Arrays.hashCode(bytes));
    }

    static void swap(ByteBuffer buffer, int length) {
        long[] longs = RANDOM.longs(length).toArray();
        int[] ints = new int[length];
        short[] shorts = new short[length];
        buffer.position(RANDOM.nextInt(8)).asLongBuffer().put(longs);
        buffer.asIntBuffer().get(ints);
        buffer.asShortBuffer().get(shorts);
        mix(Arrays.hashCode(ints));
        mix(Arrays.hashCode(shorts));
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        for (int n = 0; n < HOT / 2; n++) sort(n % 100 == 99 ? n : n % 70);
        report("sorts");
        for (int n = 0; n < HOT; n++) divide(number(RANDOM.nextInt(1500)), number(RANDOM.nextInt(700)).setBit(n % 90));
        report("divisions");
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        for (int n = 0; n < HOT; n++) copy((Unsafe) field.get(null), n % 300);
        report("copies");
        ByteBuffer buffer = ByteBuffer.allocateDirect(1000).order(ByteOrder.BIG_ENDIAN);
        for (int n = 0; n < HOT; n++) swap(buffer, n % 50);
        report("swaps");
    }
}
