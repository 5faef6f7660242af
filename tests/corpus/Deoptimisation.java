import static support.Check.*;

/** A path that was never taken is taken, with state of every kind to carry back to the interpreter. */
public class Deoptimisation {
    static final class Box {
        int value;
        Box next;

        Box(int value) {
            this.value = value < 0 ? -value * 2 : value;
        }
    }

    static class Unloaded {
        static int value = 17;
    }

    static int effects;

    static long inner(int x, long y, double z) {
        effects++;
        if (x == -1) return (long) (y * z);
        return x + y;
    }

    static double middle(int x, float f, String s) {
        long kept = x * 0x100000001L;
        return f * 2 + (kept - inner(x, kept, 1.5)) + s.length() + effects++;
    }

    /** Three inlined frames, each with locals and a part-built expression. */
    static double outer(int x) {
        byte b = (byte) (x * 7);
        return b + 0.25 * middle(x, x / 3f, "text") + b + effects++;
    }

    /** The objects need not exist until the rare path needs them, with their identity and their cycle. */
    static int unescaped(int x) {
        Box first = new Box(x), second = new Box(x + 1), alias = first;
        first.next = second;
        second.next = first;
        if (x == 1 << 20) alias.value = 5;
        return first.value + second.next.value + (second.next == alias ? 1 : 0);
    }

    static synchronized boolean lockedInner(Object lock, int x) {
        return x < 0 && Thread.holdsLock(lock) && Thread.holdsLock(Deoptimisation.class);
    }

    static boolean locked(Object lock, int x) {
        synchronized (lock) {
            synchronized (new Box(1)) {
                return lockedInner(lock, x);
            }
        }
    }

    static int unresolved(int x) {
        return x >= 0 ? x : Unloaded.value + (new Unloaded[x & 3]).length;
    }

    /** The local is read only by the handler. */
    static int liveInHandler(int[] array, int x) {
        int stage = x * 3;
        try {
            stage++;
            array[x & 1] = stage;
            stage++;
            return 100 / array[2];
        } catch (RuntimeException e) {
            return stage;
        }
    }

    /** Each phase opens another branch, so the method is compiled again and again. */
    static int phases(int phase, int x) {
        if (phase > 0) x += 3;
        if (phase > 1) x *= 5;
        if (phase > 2) x ^= 0x55;
        if (phase > 3) x -= 7;
        if (phase > 4) x <<= 2;
        if (phase > 5) x /= 3;
        if (phase > 6) x = -x;
        return x;
    }

    public static void main(String[] args) {
        for (int i = 0; i < HOT; i++) outer(i);
        show("inlined frames", outer(-1), effects);
        for (int i = 0; i < HOT; i++) unescaped(i);
        show("objects", unescaped(1 << 20));
        for (int i = 0; i < HOT; i++) unescaped(i);
        show("in a constructor", unescaped(-9));
        Object lock = new Object();
        for (int i = 0; i < HOT; i++) locked(lock, i);
        show("monitors", locked(lock, -1), Thread.holdsLock(lock), Thread.holdsLock(Deoptimisation.class));
        for (int i = 0; i < HOT; i++) unresolved(i);
        show("unloaded class", unresolved(-1));
        int[] array = {1, 1, 1};
        for (int i = 0; i < HOT; i++) liveInHandler(array, i);
        show("handler", liveInHandler(new int[3], 5), liveInHandler(new int[1], 5), liveInHandler(null, 5));
        for (int i = 0; i < 8 * HOT; i++) mix(phases(i / HOT, i));
        report("phases");
    }
}
