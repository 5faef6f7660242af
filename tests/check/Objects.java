// undone-by: escape threading unboxing boxes fresh-stores

/** Objects that need not be made, and stores into those that must. */
public class Objects {
    record Point(int x, int y) {
        Point plus(Point other) {
            return new Point(x + other.x, y + other.y);
        }
    }

    static final class Counter {
        int count;

        synchronized void add(int amount) {
            count += amount;
        }
    }

    static final class Link {
        Object item, next;
    }

    /// CHECK-START: carried escape (before)
    /// CHECK: new Objects$Point
    /// CHECK-START: carried final
    /// CHECK-NOT: new
    static int carried(int turns) {
        Point sum = new Point(0, 0);
        for (int i = 0; i < turns; i++) sum = sum.plus(new Point(i, 1));
        return sum.x * sum.y;
    }

    /// CHECK-START: locked escape (before)
    /// CHECK: monitor_enter
    /// CHECK-START: locked final
    /// CHECK-NOT: monitor_enter
    static int locked(int amount) {
        Counter counter = new Counter();
        counter.add(amount);
        return counter.count;
    }

    /// CHECK-START: iterated final
    /// CHECK-NOT: new
    /// CHECK-NOT: call
    static int iterated(java.util.ArrayList<Integer> list) {
        int sum = 0;
        for (int element : list) sum += element;
        return sum;
    }

    static Point find(int key) {
        return (key & 1) == 0 ? null : new Point(key, key);
    }

    /// CHECK-START: found threading (before)
    /// CHECK: null
    /// CHECK-START: found remarks
    /// CHECK: threading:decided-edge
    /// CHECK-START: found final
    /// CHECK-NOT: new
    static int found(int key) {
        Point point = find(key);
        return point == null ? -1 : point.x;
    }

    static Object kept;

    /// CHECK-START: boxed remarks
    /// CHECK: unbox
    /// CHECK-START: boxed final
    /// CHECK-NOT: call
    static int boxed(int value) {
        Integer box = value;
        int twice = box * 2;
        kept = box;
        return twice;
    }

    /// CHECK-START: linked remarks
    /// CHECK-DAG: marks no card
    /// CHECK-DAG: = null → nothing
    static Link linked(Object item) {
        Link link = new Link();
        link.item = item;
        link.next = null;
        return link;
    }

    /// CHECK-START: ignored ir
    /// CHECK: failure ArithmeticException
    /// CHECK-START: ignored final
    /// CHECK-NOT: failure
    static int ignored(int divisor) {
        try {
            return 100 / divisor;
        } catch (ArithmeticException e) {
            return 0;
        }
    }

    public static void main(String[] args) {
        var list = new java.util.ArrayList<>(java.util.List.of(1, 2, 3));
        for (int i = 0; i < 3000; i++) {
            carried(3);
            locked(i);
            iterated(list);
            found(i);
            boxed(i);
            linked(list);
            ignored(i & 3);
        }
    }
}
