import static support.Check.*;

import java.lang.reflect.InvocationTargetException;
import support.Reloader;

/** Two loaders that exchange a value must agree on its class, whichever of them loads that first. */
public class LoaderConstraints {
    public static class Token {}

    public static class Later {}

    public static class Provider {
        public static Token token = new Token();

        public static Token make() { return token; }
        public static Later none() { return null; }
        public void take(Token[] tokens) {}
    }

    public interface Taker {
        void accept(Token token);
    }

    public static class Calls {
        public Calls() { show(new Token() != Provider.make()); }
    }

    public static class Reads {
        public Reads() { show(new Token() != Provider.token); }
    }

    public static class LoadsAfterwards {
        public LoadsAfterwards() { show(Provider.make() != new Token()); }
    }

    public static class Overrides extends Provider {
        public Overrides() { new Token(); }
        @Override public void take(Token[] tokens) {}
    }

    public static class Implements implements Taker {
        public Implements() { new Token(); }
        @Override public void accept(Token token) {}
    }

    public static class Agrees {
        public Agrees() { show(Provider.none() == null, new Later() != null); }
    }

    /** Has its own copy of one class and of {@code Token}. */
    static class Splitting extends Reloader {
        Splitting(String name) {
            super(name);
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            return name.endsWith("$Token") ? findClass(name) : super.loadClass(name, resolve);
        }
    }

    /** Does not lock itself, since the VM does that for a loader that has not registered as parallel. */
    static class Unlocked extends Reloader {
        Unlocked() {
            super("LoaderConstraints$Later");
        }

        @Override
        public Class<?> loadClass(String name) throws ClassNotFoundException {
            if (name.endsWith("Later")) show("locked", Thread.holdsLock(this));
            return super.loadClass(name);
        }
    }

    public static void main(String[] args) throws Exception {
        Provider.make();
        for (String name : new String[] {"Calls", "Reads", "LoadsAfterwards", "Overrides", "Implements", "Agrees"}) {
            String full = "LoaderConstraints$".concat(name);
            try {
                new Splitting(full).create(full);
                show(name, "linked");
            } catch (InvocationTargetException | LinkageError e) {
                Throwable error = e instanceof LinkageError ? e : e.getCause();
                show(name, kind(error), withoutHashes(error.getMessage()));
            }
        }
        Class.forName("LoaderConstraints$Later", false, new Unlocked());
    }
}
