import static support.Check.*;

/** Objects that are made only on the path where they escape, or never, and must look as if made at once. */
public class PartialEscape {
    static class Point {
        int x;
        Object link;

        Point(int x) {
            this.x = x;
        }

        int weight() {
            return x;
        }
    }

    static final class Heavy extends Point {
        Heavy(int x) {
            super(x);
        }

        @Override
        int weight() {
            return 100 * x;
        }
    }

    static final Point OLD = new Point(7);
    static Point first;
    static Point second;

    static int rarely(int n) {
        Point point = new Point(n);
        point.x += 2;
        if (n % 50 == 0) {
            first = point;
            point.x++;
            second = point;
            return first == second ? first.x : -1;
        }
        return point.x;
    }

    static int changedAfterEscape(int n) {
        Point point = new Point(n);
        if (n % 50 == 0) first = point;
        point.x = -n;
        return first.x + point.x;
    }

    static int cycle(int n) {
        Point point = new Point(n);
        Point other = new Point(1);
        point.link = other;
        other.link = point;
        if (n % 50 != 0) return point.x + other.x;
        first = other;
        return ((Point) first.link).link == first ? 1 : 0;
    }

    static int merged(int n, int divisor) {
        Point point = n % 3 == 0 ? new Point(n) : n % 3 == 1 ? new Heavy(n) : n % 2 == 0 ? OLD : null;
        if (point == null) return -1;
        point.x++;
        try {
            return point.weight() / divisor + OLD.x;
        } catch (ArithmeticException e) {
            return point == OLD ? -2 : point.weight();
        }
    }

    static int locked(int n) {
        Point point = new Point(n);
        synchronized (point) {
            if (n % 50 != 0) return point.x;
            first = point;
            return Thread.holdsLock(first) ? 1 : 0;
        }
    }

    static int carried(int turns, int late) {
        Point point = OLD;
        for (int i = 0; i < turns; i++) {
            point = new Point(point.x + i);
            if (i == late) first = point;
        }
        return point == first || point == OLD ? -point.x : point.x;
    }

    public static void main(String[] args) {
        for (int n = 0; n < 3 * HOT; n++) {
            boolean isLate = n > 2 * HOT;
            mix(rarely(n));
            mix(changedAfterEscape(n));
            mix(cycle(n));
            mix(merged(n, isLate ? n % 5 : 1));
            mix(locked(n));
            mix(carried(n % 6, isLate ? n % 7 : -1));
            if (n % HOT == 0) report("so far");
        }
        report("all");
    }
}
