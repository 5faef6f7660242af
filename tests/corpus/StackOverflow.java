import static support.Check.*;

/** Overflow is an ordinary exception: handlers run, locks are released, and it can happen again. */
public class StackOverflow {
    static int entered, left;

    static int plain(int depth) {
        return plain(depth + 1) + 1;
    }

    static double wideFrame(double a, long b, Object c) {
        double d = a * 2, e = a + b, f = d - e, g = f * a;
        return wideFrame(g, b + 1, c) + a + b + d + e + f + (c == null ? 0 : g);
    }

    static void locked(Object lock) {
        synchronized (lock) {
            entered++;
            try {
                locked(lock);
            } finally {
                left++;
            }
        }
    }

    /** The recursion passes through the library and through several kinds of call. */
    @Override
    public int hashCode() {
        return java.util.Arrays.hashCode(new Object[] {this});
    }

    static int bounded(int depth) {
        return depth == 0 ? 0 : bounded(depth - 1) + 1;
    }

    static void overflowEachWay() {
        Object lock = new Object();
        for (int which = 0; which < 4; which++) {
            try {
                switch (which) {
                    case 0 -> plain(0);
                    case 1 -> wideFrame(1, 2, lock);
                    case 2 -> locked(lock);
                    default -> new StackOverflow().hashCode();
                }
            } catch (StackOverflowError e) {
                show(which, e, entered == left, Thread.holdsLock(lock));
            }
        }
    }

    public static void main(String[] args) throws Exception {
        overflowEachWay();
        overflowEachWay();
        show(bounded(3000));
        Thread small = new Thread(null, null, "small", 256 * 1024) {
            @Override public void run() {
                overflowEachWay();
            }
        };
        small.start();
        small.join();
    }
}
