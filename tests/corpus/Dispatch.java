import static support.Check.*;

import support.Foreign;

/** Virtual, super, private and package-private calls, at sites that see ever more classes. */
public class Dispatch {
    abstract static class Shape {
        int field = 1;
        final int early = describe();

        abstract int sides();
        int describe() { return sides() * 10 + secret(); }
        private int secret() { return 1; }
        Object self() { return this; }
    }

    static class Triangle extends Shape {
        int field = 2;

        @Override int sides() { return 3; }
        @Override int describe() { return super.describe() + field * 100; }
        int secret() { return 2; }
    }

    static class Square extends Shape {
        @Override int sides() { return 4; }
        @Override Square self() { return new Square(); }
    }

    static class Rhombus extends Square {}

    static final class Diamond extends Rhombus {
        @Override int sides() { return super.sides() + 40; }
    }

    static class Circle extends Shape {
        @Override int sides() { return 0; }
        @Override public int hashCode() { return 77; }
    }

    /** Its {@code local} has the name of a method it cannot see, and so does not override it. */
    static class Stranger extends Foreign {
        int local() { return 10; }
        @Override protected int guarded() { return super.guarded() + inherited; }
    }

    static class Invited extends Foreign.Opened {
        @Override public int local() { return 30; }
    }

    static int visit(Shape shape) {
        return shape.describe() + shape.field + shape.early + shape.secret() + (shape.self() == shape ? 1000 : 0);
    }

    static int fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }

    public static void main(String[] args) {
        Shape[] shapes = {new Triangle(), new Square(), new Rhombus(), new Diamond(), new Circle()};
        for (int kinds = 1; kinds <= shapes.length; kinds++) {
            for (int i = 0; i < HOT; i++) mix(visit(shapes[i % kinds]));
            report(kind(shapes[kinds - 1]));
        }
        try {
            visit(null);
        } catch (NullPointerException e) {
            show(kind(e));
        }

        Foreign[] foreigners = {new Foreign(), new Stranger(), new Foreign.Opened(), new Invited()};
        for (Foreign foreign : foreigners) {
            for (int i = 0; i < HOT; i++) mix(Foreign.callLocal(foreign) + Foreign.callGuarded(foreign));
            show(kind(foreign), Foreign.callLocal(foreign), Foreign.callGuarded(foreign));
        }
        report("packages");

        Object[] objects = {shapes[4], "text", 5, 2.5};
        for (int i = 0; i < HOT; i++) mix(objects[i % 4].hashCode() + (INTS.equals(objects[i % 4]) ? 1 : 0));
        report("methods of Object");
        show(fibonacci(22));
    }
}
