/** `total` meets one class, and then others. */
public class Shapes {
    interface Shape { int sides(); }
    static final class Triangle implements Shape { public int sides() { return 3; } }
    static final class Square implements Shape { public int sides() { return 4; } }
    static final class Pentagon implements Shape { public int sides() { return 5; } }

    static int twice(int x) { return plus(x, x); }
    static int plus(int x, int y) { return x + y; }
    static int $noinline$weigh(int x) { return x + 1; }

    static double total(Shape[] shapes) {
        int sum = Thread.holdsLock("lock") ? 1 : 0;
        for (Shape shape : shapes) {
            sum += $noinline$weigh(twice(shape.sides()));
        }
        return sum * 3.25;
    }

    static int seldom(int x) { return x * 4321 + 1; }

    static int never(int x) { return x; }

    public static void main(String[] args) {
        Shape[] shapes = {new Triangle(), new Triangle(), new Triangle()};
        for (int i = 0; i < 100_000; i++) {
            total(shapes);
            if (i == 50_000) {
                shapes = new Shape[] {new Triangle(), new Square(), new Pentagon()};
            }
        }
        System.out.println("[MachCode]");
    }

    static class Brief {
        public static void main(String[] args) {
            for (int i = 0; i < 1000; i++) {
                seldom(i);
            }
        }
    }
}
