// crease-flags: -Xdeoptstress=5000
import static support.Check.*;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Objects that compiled code can do without, and the rare paths that need them after all. */
public class EscapeAnalysis {
    static class Point {
        int x;
        double y;

        Point(int x, double y) {
            this.x = x;
            this.y = y;
        }

        Point plus(Point other) {
            return new Point(x + other.x, y + other.y);
        }
    }

    static final class Mixed extends Point {
        boolean flag;
        byte small;
        char letter;
        long wide;
        float ratio;
        Object other;

        Mixed(int x) {
            super(x, x / 2.0);
        }

        synchronized int next() {
            return ++x;
        }
    }

    static Object escaped;

    static String describe(Mixed mixed) {
        return new StringBuilder().append(mixed.x).append(mixed.y).append(mixed.flag).append(mixed.small)
            .append((int) mixed.letter).append(mixed.wide).append(mixed.ratio).append(kind(mixed.other)).toString();
    }

    static int everyType(int n) {
        Mixed mixed = new Mixed(n);
        mixed.flag = (n & 1) != 0;
        mixed.small += (byte) (n * 77);
        mixed.letter -= (char) n;
        if ((n & 2) != 0) mixed.wide = n * 0x100000001L;
        mixed.ratio = n / 3f;
        mixed.other = new Point(n, 1);
        if (n < 0) return describe(mixed).hashCode();
        return mixed.small + mixed.letter + (int) (mixed.wide >> 7) + ((Point) mixed.other).x;
    }

    /** The outer frame's state is older than the change. */
    static int changedByCallee(int n) {
        Point point = new Point(n, 0);
        bump(point, n);
        return point.x;
    }

    static void bump(Point point, int n) {
        point.x += 5;
        if (n < 0) escaped = point;
        point.x *= 3;
    }

    static double carried(int n) {
        Point sum = new Point(0, 0);
        for (int i = 0; i < (n & 7); i++) {
            sum = sum.plus(new Point(i, n));
            if (n < 0 && i == 3) escaped = sum;
        }
        return sum.x + sum.y;
    }

    static int swapped(int n) {
        Point a = new Point(1, 0), b = new Point(2, 0);
        for (int i = 0; i < (n & 7); i++) {
            Point other = a;
            a = b;
            b = other;
            a.x += b.x;
        }
        return a.x * 100 + b.x;
    }

    /** After the merge one object has two names. */
    static int aliased(int n) {
        Point first = new Point(1, 0);
        Point chosen = (n & 1) == 0 ? first : new Point(2, 0);
        chosen.x += 10;
        return first.x * 100 + chosen.x + (first == chosen ? 10000 : 0);
    }

    static int previousTurn(int n) {
        Point previous = new Point(0, 0), current = previous;
        for (int i = 0; i < (n & 3); i++) {
            previous = current;
            current = new Point(i, 0);
            previous.x += 7;
        }
        current.x++;
        return previous.x * 100 + current.x;
    }

    static int sharedPart(int n) {
        Point part = new Point(n, 0);
        Mixed left = new Mixed(1), right = new Mixed(2);
        left.other = part;
        right.other = part;
        if (n < 0) {
            ((Point) left.other).x = 99;
            return left.other == right.other ? ((Point) right.other).x : -1;
        }
        return ((Point) right.other).x + left.x;
    }

    static int locked(int n) {
        Mixed mixed = new Mixed(n);
        synchronized (mixed) {
            for (int i = 0; i < (n & 3); i++) {
                synchronized (mixed) {
                    mixed.next();
                    if (n < 0) mixed.notify();
                }
            }
            if (n == -6) throw new IllegalStateException();
        }
        return n < 0 && Thread.holdsLock(mixed) ? -1 : mixed.x;
    }

    static int arrays(int n) {
        byte[] bytes = {(byte) n, (byte) (n >> 3), 0};
        boolean[] flags = {(n & 4) != 0, true};
        Object[] objects = {new long[] {n, -n}, null};
        bytes[2] += bytes[0] + bytes[1];
        if (n < 0) return bytes[n & 1] + bytes[2] + (flags[n & 1] ? 1 : 0) + (int) ((long[]) objects[0])[n & 1];
        return bytes[2] + bytes.length + (flags[0] ? 9 : 0) + (int) ((long[]) objects[0])[1];
    }

    static int thrownPast(int n) {
        Point point = new Point(n, 0);
        try {
            point.x++;
            point.x += $noinline$divide(100, n & 15);
            point.x++;
        } catch (ArithmeticException e) {
            return -point.x;
        }
        return point.x;
    }

    static int $noinline$divide(int a, int b) {
        return a / b;
    }

    static Object maybe(int n) {
        return n % 3 == 0 ? null : n % 3 == 1 ? new Point(n, 0) : new Mixed(n);
    }

    static int threaded(int n) {
        Object found = maybe(n);
        if (found == null) return 1;
        return found instanceof Mixed mixed ? mixed.next() : ((Point) found).x * 2;
    }

    static final Integer SEVEN = 7, LARGE = 1000;
    static final Long[] LONG_BOXES = {-128L, 127L, 128L};

    /** Only a box from the cache is the same as another. */
    static int boxes(int n, boolean rare) {
        Integer box = n;
        Long wide = (long) n - 128;
        Character letter = (char) n;
        if (rare) return (box == Integer.valueOf(n) ? 1 : 0) + (letter == Character.valueOf((char) n) ? 2 : 0);
        return (box == SEVEN ? 1 : 0) + (LARGE == box ? 2 : 0) + (wide == LONG_BOXES[n % 3] ? 4 : 0) + letter * 8;
    }

    static long boxedSum(int n) {
        Long sum = 0L;
        for (int i = 0; i < (n & 7); i++) sum += n;
        return sum;
    }

    static int library(List<Integer> list, Map<Integer, Integer> map, int n) {
        int sum = 0;
        for (int element : list) sum += map.getOrDefault(element + n, 1);
        return sum + new StringBuffer().append(n).length();
    }

    static void run(int n) {
        mix(everyType(n));
        mix(changedByCallee(n));
        mix(carried(n));
        mix(swapped(n));
        mix(aliased(n));
        mix(previousTurn(n));
        mix(sharedPart(n));
        mix(arrays(n));
        mix(thrownPast(n));
        mix(threaded(n));
        mix(boxedSum(n));
        try {
            mix(locked(n));
        } catch (IllegalStateException e) {
            mix(kind(e));
        }
    }

    public static void main(String[] args) {
        for (int n = 0; n < 2 * HOT; n++) run(n);
        report("usual");
        for (int n = -1; n > -9; n--) run(n);
        report("rare");
        show("escaped", ((Point) escaped).x);
        for (int n = 0; n < 2 * HOT; n++) mix(boxes(n % 1100, false));
        report("boxes");
        show("rebuilt boxes", boxes(100, true), boxes(300, true));
        List<Integer> list = new ArrayList<>();
        Map<Integer, Integer> map = new HashMap<>();
        for (int i = 0; i < 400; i += 3) map.put(i, i * i);
        for (int i = 0; i < 5; i++) list.add(i * 40);
        for (int n = 0; n < 2 * HOT; n++) mix(library(list, map, n % 300));
        report("library");
    }
}
