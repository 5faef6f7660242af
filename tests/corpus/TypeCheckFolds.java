import static support.Check.*;

/** What a compiler may conclude from declared types and earlier tests, and the cases where it may not. */
public class TypeCheckFolds {
    interface Winged {}
    static class Animal {}
    static class Bird extends Animal implements Winged {}
    static class Mammal extends Animal {}
    static final class Bat extends Mammal implements Winged {}
    static final class Dog extends Mammal {}

    static final Animal[] ANIMALS = {new Dog(), new Bat(), new Mammal(), new Bird(), new Animal(), null};
    static final int CASES = 16;

    static int fold(int which, Animal a, Animal b, Animal[] array) {
        Object o = a;
        switch (which) {
            // The declared type does not rule out null, and neither does a cast that passed.
            case 0: return o instanceof Animal ? 1 : 0;
            case 1: return (Object) (Mammal) o instanceof Mammal ? 1 : 0;
            case 2: return (Bird) (Object) (Mammal) o == null ? 1 : 0;
            // A test says something of subclasses and superclasses in one direction each.
            case 3: return o instanceof Mammal ? (o instanceof Bat ? 1 : 2) : (o instanceof Bat ? 3 : 4);
            case 4: return o instanceof Bat ? (o instanceof Mammal ? 1 : 2) : (o instanceof Mammal ? 3 : 4);
            // A subclass may add an interface, unless the class is final.
            case 5:
                return o instanceof Mammal && o instanceof Winged ? 1 : o instanceof Dog && o instanceof Winged ? 2 : 3;
            case 6: return o instanceof Winged && (Mammal) o != null ? 1 : 0;
            // What one branch learnt does not hold after the join, or on the next turn.
            case 7: return (o instanceof Bird ? 1 : 2) + ((Bird) o == null ? 10 : 20);
            case 8: return (a == b ? new Dog() : o) instanceof Dog ? 1 : 0;
            case 9: {
                int dogs = 0;
                Object current = new Dog();
                for (int i = 0; i < 3; i++, current = i == 1 ? a : b) dogs += current instanceof Dog ? 1 : 0;
                return dogs;
            }
            case 10: {
                try {
                    Object unused = (Bat) o;
                } catch (ClassCastException e) {
                    return o instanceof Bat ? 1 : 2;
                }
                return o instanceof Bat ? 3 : 4;
            }
            case 11:
                return o.getClass() == Mammal.class ? (o instanceof Winged ? 1 : 2) : (o instanceof Mammal ? 3 : 4);
            // An array's declared type does not say what it accepts; a fresh array's does.
            case 12: array[0] = a; return 1;
            case 13: array[0] = new Dog(); array[1] = array[0]; return 1;
            case 14: ((Object[]) new Mammal[1])[0] = o; return 1;
            default: (a == b ? new Object[1] : new Winged[1])[0] = o; return 1;
        }
    }

    public static void main(String[] args) {
        for (int round = 0; round < 2; round++) {
            Animal[][] arrays = {new Animal[2], new Mammal[2], new Bird[2]};
            for (int which = 0; which < CASES; which++) {
                for (int i = 0; i < 216; i++) {
                    try {
                        mix(fold(which, ANIMALS[i / 36], ANIMALS[i / 6 % 6], arrays[i % 3]));
                    } catch (RuntimeException e) {
                        mix(kind(e));
                    }
                }
                report("case ".concat(String.valueOf(which)));
            }
        }
    }
}
