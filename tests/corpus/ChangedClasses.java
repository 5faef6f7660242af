import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static support.Check.*;

import support.Reloader;

/**
 * Calls among classes that were compiled against other versions of each other. The loader makes them so, by renaming
 * {@code latent} to {@code actual}, and hiding that method in the classes whose names end in {@code Lost}.
 */
public class ChangedClasses {
    static class Renaming extends Reloader {
        Renaming() {
            super("ChangedClasses$Case");
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            String text = new String(bytesOf(name), ISO_8859_1).replace("latent", "actual");
            return define(name, (name.endsWith("Lost") ? text.replace("actual", "absent") : text).getBytes(ISO_8859_1));
        }
    }

    public static class Case implements Runnable {
        interface Left { default int latent() { return 1; } }
        interface Right { default int actual() { return 2; } }
        interface Bare { int latent(); }
        interface Withdrawn extends Left { int actual(); }

        abstract static class Base implements Left {}
        static class Plain extends Base {}
        static class Public extends Base { public int actual() { return 3; } }
        static class Protected extends Base { protected int actual() { return 4; } }
        static class Packaged extends Base { int actual() { return 5; } }
        static class Static extends Base { public static int actual() { return 7; } }
        static class Reopened extends Protected { public int actual() { return 8; } }
        static class Torn extends Base implements Right {}
        static class Mended extends Torn { public int actual() { return 9; } }
        static class WithdrawnLost extends Base implements Withdrawn { public int actual() { return 10; } }
        static class BareLost implements Bare { public int latent() { return 11; } }

        // Each has one implementor, which the JIT may bet on.
        interface OnlyTorn { default int latent() { return 12; } }
        static class SoleTorn implements OnlyTorn, Right {}
        static class SoleMended extends SoleTorn { public int actual() { return 13; } }
        interface OnlyHidden { default int latent() { return 14; } }
        static class SoleHidden implements OnlyHidden { protected int actual() { return 15; } }
        static class SoleShown extends SoleHidden { public int actual() { return 16; } }

        static int throughInterface(Left receiver) { return receiver.latent(); }
        static int throughClass(Base receiver) { return receiver.latent(); }
        static int throughBare(Bare receiver) { return receiver.latent(); }
        static int throughOnlyTorn(OnlyTorn receiver) { return receiver.latent(); }
        static int throughOnlyHidden(OnlyHidden receiver) { return receiver.latent(); }

        static Object outcome(int route, Object receiver) {
            try {
                return switch (route) {
                    case 0 -> throughInterface((Left) receiver);
                    case 1 -> throughClass((Base) receiver);
                    case 2 -> throughBare((Bare) receiver);
                    case 3 -> throughOnlyTorn((OnlyTorn) receiver);
                    default -> throughOnlyHidden((OnlyHidden) receiver);
                };
            } catch (IllegalAccessError e) {
                return "not accessible";
            } catch (IncompatibleClassChangeError e) {
                // HotSpot's subclass of this error depends on its release, and on the route.
                return "no one method";
            }
        }

        static void call(int route, Object receiver) {
            Object first = outcome(route, receiver), last = null;
            for (int i = 0; i < HOT; i++) last = outcome(route, receiver);
            show(route, kind(receiver), first, last);
        }

        @Override
        public void run() {
            Object[] receivers = {
                new Plain(), new Public(), new Protected(), new Packaged(), new Static(), new Reopened(),
                new Torn(), new Mended(), new WithdrawnLost(),
            };
            for (Object receiver : receivers) {
                call(0, receiver);
                call(1, receiver);
            }
            call(2, new BareLost());
            call(3, new SoleTorn());
            call(3, new SoleMended());
            call(4, new SoleHidden());
            call(4, new SoleShown());
        }
    }

    public static void main(String[] args) throws Exception {
        ((Runnable) new Renaming().create("ChangedClasses$Case")).run();
    }
}
