import static support.Check.*;

/** Methods that are called once, and become hot inside a loop. */
public class OnStackReplacement {
    static final int TURNS = 30 * HOT;

    static void everyType(long argument, Object nothing) {
        boolean z = false;
        byte b = 1;
        char c = 'c';
        short s = -3;
        float f = 0.5f, untouchedFloat = argument / 7f;
        long j = argument;
        double d = 0.25, untouchedDouble = argument / 3.0;
        int[] array = new int[8];
        String text = "first", untouchedText = String.valueOf(argument);
        for (int i = 0; i < TURNS; i++) {
            z ^= i % 3 == 0; b += 3; c += 5; s -= 7; f += 0.125f; j = j * 3 + i; d += f; array[i & 7] += b;
            if (i == TURNS - 100) text = "second";
        }
        show(z, b, (int) c, s, f, j, d, array[3], text, untouchedFloat, untouchedDouble, untouchedText, nothing);
    }

    /** Entry at the innermost header gives the outer loops a second way in. */
    static long nested() {
        long sum = 0;
        outer:
        for (int i = 0; i < 6; i++) {
            for (long j = 0; j < 4; j++) {
                for (int k = 0; k < 2 * HOT; k++) {
                    if (i == 4 && k == 77) continue outer;
                    sum += i * j ^ k;
                }
                sum *= 3;
            }
        }
        return sum;
    }

    /** One slot holds a reference, then a long, then a reference. */
    static long reusedSlots() {
        long sum = 0;
        {
            String text = "abc";
            for (int i = 0; i < TURNS; i++) sum += text.charAt(i % 3);
        }
        {
            long step = -5;
            for (int i = 0; i < TURNS; i++) sum += step;
        }
        System.gc();
        int[] last = {2};
        for (int i = 0; i < TURNS; i++) sum += last[0];
        return sum;
    }

    static synchronized long holdingLocks(Object lock) {
        long sum = 0;
        synchronized (lock) {
            for (int i = 0; i < TURNS; i++) sum += i;
            lock.notify();
        }
        return sum;
    }

    static long leftByException() {
        long sum = 0;
        int i = TURNS;
        try {
            while (true) sum += TURNS / --i;
        } catch (ArithmeticException e) {
            return sum + i;
        }
    }

    static double withOperands(int selector) {
        return 1.5 * selector + Long.valueOf(9).compareTo(switch (selector) {
            case 0 -> 0L;
            default -> {
                long sum = 0;
                for (int i = 0; i < TURNS; i++) sum += i;
                yield sum;
            }
        });
    }

    /** Leaving compiled code again and again must not use up the stack. */
    static int manyExits() {
        int caught = 0;
        Object[] values = {"text", 1};
        for (int i = 0; i < TURNS; i++) {
            try {
                caught += ((String) values[i > TURNS / 2 && i % 16 == 0 ? 1 : 0]).length() - 4;
            } catch (ClassCastException e) {
                caught++;
            }
        }
        return caught;
    }

    public static void main(String[] args) {
        everyType(1L << 40, null);
        show(nested(), reusedSlots(), leftByException(), withOperands(1), manyExits());
        show(holdingLocks(args), Thread.holdsLock(args), Thread.holdsLock(OnStackReplacement.class));
    }
}
