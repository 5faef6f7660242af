import java.nio.ByteBuffer;
import java.util.Arrays;

/** The Java half of a JNI library: arguments of every kind, arrays, strings, calls back, references and threads. */
public class Natives {
    static int count;
    long total;

    static native double mix(byte b, char c, short s, int i, long l, float f, double d, boolean z, float f2, int i2,
            double d2, double d3, double d4, double d5, double d6, float last);

    static native int twice(int value);

    static native String twice(String text);

    static native int registered();

    static native int[] reverse(int[] numbers, byte[] bytes);

    native synchronized Object callBack(Object[] slots);

    static native void rethrow(Runnable failing);

    static native boolean outlives(Object object);

    static native ByteBuffer swap(ByteBuffer buffer);

    static native void onOwnThread(Runnable body);

    static native void absent();

    // These are short enough to be called with their arguments in registers, once they have been called before.
    static native byte toByte(int value);

    static native char toChar(int value);

    static native short toShort(int value);

    static native boolean toBoolean(int value);

    static native float toFloat(long value);

    static native long weigh(byte b, long l, char c, int i);

    native Object choose(int which, Object first, Object second, Object third);

    static native int descend(int depth);

    static void shortCalls() {
        Natives natives = new Natives();
        long sum = 0;
        for (int i = 0; i < 3000; i++) {
            int bits = i * 0x1234567;
            sum = sum * 31 + toByte(bits) + toChar(bits) + toShort(bits) + (toBoolean(bits) ? 1 : 0);
            sum = sum * 31 + (long) toFloat(sum) + weigh((byte) bits, sum, (char) bits, bits);
            try {
                Object chosen = natives.choose(i % 5, new int[i % 7], null, "third");
                sum += chosen instanceof int[] array ? array.length : chosen == natives ? 10 : chosen == null ? 20 : 30;
            } catch (IllegalArgumentException e) {
                sum += e.getStackTrace()[0].getMethodName().hashCode();
            }
        }
        System.out.println(sum + " " + descend(20));
        try {
            descend(Integer.MAX_VALUE);
        } catch (StackOverflowError e) {
            System.out.println("overflow");
        }
    }

    static int below(int depth) {
        return descend(depth - 1) + 1;
    }

    String describe(float f, long l, byte b, Object o) {
        System.gc();
        return f + " " + l + " " + b + " " + o + " " + Thread.holdsLock(this);
    }

    public static void main(String[] args) {
        System.loadLibrary("natives");
        double sum = 0;
        for (int i = 0; i < 3000; i++) {
            sum += mix((byte) -i, (char) -i, (short) -i, i, -1L << 40, 0.5f, 0.25, i % 2 == 0, 2, 3, 4, 5, 6, 7, 8, 9);
        }
        System.out.println(sum + " " + twice(21) + " " + registered() + " " + twice("\0\u00e9\ud83d\ude00").hashCode());

        shortCalls();
        byte[] bytes = {1, 2, 3};
        System.out.println(Arrays.toString(reverse(new int[] {4, 5, 6}, bytes)) + Arrays.toString(bytes));
        Natives natives = new Natives();
        Object[] slots = {"in", null};
        System.out.println(natives.callBack(slots) + " " + slots[1] + " " + natives.total + " " + count);
        try {
            rethrow(() -> natives.callBack(new String[1]));
        } catch (IllegalStateException e) {
            System.out.println(e + " " + e.getStackTrace()[0]);
        }
        System.out.println(outlives(natives) + " " + swap(ByteBuffer.allocateDirect(2).put((byte) 7)).get(1));
        onOwnThread(() -> {
            Thread own = Thread.currentThread();
            System.out.println(own.getName() + " " + own.getPriority() + " " + own.getThreadGroup() + " " + own.isDaemon());
        });
        try {
            absent();
        } catch (UnsatisfiedLinkError e) {
            System.out.println(e);
        }
    }
}
