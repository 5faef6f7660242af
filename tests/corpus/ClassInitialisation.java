import static support.Check.*;

/** What starts initialisation, in what order it goes, and what a failure leaves behind (JVMS 5.5). */
public class ClassInitialisation {
    static int note(String event) {
        show(" ", event);
        return 1;
    }

    interface Bare { int VALUE = note("Bare"); }
    interface Defaulted { int VALUE = note("Defaulted"); default void method() {} }
    interface Extending extends Defaulted { int OWN = note("Extending"); }
    static class Parent { static int inherited = note("Parent"); }
    static class Child extends Parent implements Bare, Extending {
        static final int CONSTANT = 5;
        static { note("Child"); }
    }

    static class Constructed {
        static { note("Constructed"); }
        Constructed(int argument) { note("constructor"); }
    }

    static class Ping { static int value = Pong.value + 1; }
    static class Pong { static int value = Ping.value + 10; }

    static class Failing { static int value = 1 / (note("Failing") - 1); }
    static class FailingChild extends Failing { static int own = note("never"); }
    static class Erring {
        static { if (note("Erring") == 1) throw new AssertionError("not wrapped"); }
        static void method() {}
    }

    static class Rare { static int value = note("Rare") + shared++; }
    static int shared;

    static class Slow {
        static int value;
        static {
            reader.start();
            for (int i = 0; i < 20 * HOT; i++) bump();
        }
        static void bump() { value++; }
        static int read() { return value; }
    }

    static int seenByReader;
    static final Thread reader = new Thread() {
        @Override public void run() {
            Slow.bump();
            seenByReader = Slow.read();
        }
    };

    /** The initialiser changes {@code shared}, so the two reads of it differ. */
    static int rarely(boolean now) {
        return shared + (now ? Rare.value : 0) + shared * 100;
    }

    static void fail(int which) {
        try {
            switch (which) {
                case 0 -> Failing.value++;
                case 1 -> new Failing();
                case 2 -> FailingChild.own++;
                default -> Erring.method();
            }
        } catch (NoClassDefFoundError e) {
            show(e);
        } catch (Error e) {
            show(e, kind(e.getCause()));
        }
    }

    public static void main(String[] args) throws Exception {
        Object object = args;
        show("passive uses", Child.CONSTANT, new Child[1].length, Child.class.getName(), object instanceof Child);
        Class.forName("ClassInitialisation$Child", false, ClassInitialisation.class.getClassLoader());
        show("inherited field", Child.inherited);
        show("by name", Class.forName("ClassInitialisation$Child").getSimpleName());
        show("interface field", Child.OWN);
        new Constructed(note("argument"));
        show("cycle", Ping.value, Pong.value);
        for (int which = 0; which < 5; which++) fail(which);

        for (int i = 0; i < HOT; i++) rarely(false);
        show("from hot code", rarely(true), rarely(true));

        Slow.read();
        reader.join();
        show("another thread waits", seenByReader);
    }
}
