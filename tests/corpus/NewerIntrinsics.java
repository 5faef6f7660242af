// jdk: 21
// modes: int default eager
import static support.Check.*;

/** Instructions for methods that JDK 17 lacks. */
public class NewerIntrinsics {
    static void bits(long a, long b) {
        mix(Long.compress(a, b));
        mix(Long.expand(a, b));
        mix(Integer.compress((int) a, (int) b));
        mix(Integer.expand((int) a, (int) b));
        mix(Long.compress(0x0123456789abcdefL, 0xff00ff00L) + Integer.expand(0xabc, 0xf0f0f0));
        mix(Math.unsignedMultiplyHigh(a, b));
    }

    static void half(short half) {
        float value = Float.float16ToFloat(half);
        mix(Float.floatToRawIntBits(value));
        mix(Float.floatToFloat16(value));
        mix(Float.floatToFloat16(Float.intBitsToFloat(Float.floatToRawIntBits(value) + 0x1000)));
    }

    static void lanes(short[] halves, float[] floats) {
        for (int i = 0; i < floats.length; i++) floats[i] = Float.float16ToFloat(halves[i]) * 1.5f;
        for (int i = 0; i < floats.length; i++) halves[i] = Float.floatToFloat16(floats[i]);
    }

    public static void main(String[] args) {
        for (int n = 0; n < HOT; n++) bits(LONGS[n % 19] + n / 361, LONGS[n / 19 % 19]);
        report("bits");
        for (int n = 0; n < 1 << 16; n++) half((short) n);
        report("halves");
        for (int n = 0; n < 1 << 16; n += 61) {
            short[] halves = new short[61];
            for (int i = 0; i < halves.length; i++) halves[i] = (short) (n + i);
            lanes(halves, new float[halves.length]);
            for (short half : halves) mix(Float.float16ToFloat(half));
        }
        report("lanes");
    }
}
