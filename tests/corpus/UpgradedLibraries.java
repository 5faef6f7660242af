import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static support.Check.*;

import java.util.function.Supplier;
import support.Reloader;

/** What is thrown, and in what words, when some classes have changed since the others were compiled. */
public class UpgradedLibraries {
    /** Changes classes as it loads them. */
    static class Upgrader extends Reloader {
        /** A class's simple name, a text in its file, and what that becomes. */
        static final String[][] CHANGES = {
            {"Demoted", "Wide", "Root"},
            {"Second", "GREET", "greet"},
            {"Hollow", "fill", "FILL"},
            {"Library", "make", "bake"},
            {"Library", "count", "COUNT"},
            {"Closed", "Member", "Membex"},
            {"Overrider", "FIXED", "fixed"},
        };

        Upgrader() {
            super("UpgradedLibraries$");
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (name.endsWith("Gone")) throw new ClassNotFoundException(name);
            String text = new String(bytesOf(name), ISO_8859_1);
            for (String[] change : CHANGES) {
                if (name.endsWith(change[0])) text = text.replace(change[1], change[2]);
            }
            return define(name, text.getBytes(ISO_8859_1));
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            // Nestmates must share a loader.
            if (!name.equals("UpgradedLibraries")) return super.loadClass(name, resolve);
            Class<?> loaded = findLoadedClass(name);
            return loaded != null ? loaded : findClass(name);
        }
    }

    interface Root { default int inherited() { return 1; } }
    interface Wide extends Root { private int secret() { return 2; } }
    static class Kept implements Wide {}
    static class Demoted implements Wide {}

    interface First { default int greet() { return 3; } }
    interface Second { default int GREET() { return 4; } }
    static class Both implements First, Second {}
    static class Heir extends Both { int viaSuper() { return super.greet(); } }

    interface Vessel { int fill(long amount); }
    static class Hollow implements Vessel { public int fill(long amount) { return 5; } }

    static class Gone {}
    static class Library {
        static int count;
        static Gone make() { return null; }
    }

    sealed interface Closed permits Member {}
    static final class Member implements Closed {}

    static class Firm { final void fixed() {} }
    static class Overrider extends Firm { void FIXED() {} }

    public static class Case implements Runnable {
        static Object use(int which, Wide wide) {
            return switch (which) {
                case 0 -> wide.inherited();
                case 1 -> wide.secret();
                case 2 -> new Heir().viaSuper();
                case 3 -> ((Vessel) new Hollow()).fill(1);
                case 4 -> (Supplier<Object>) Library::make;
                case 5 -> Library.count;
                case 6 -> new Member();
                default -> new Overrider();
            };
        }

        static void attempt(int which, Wide wide) {
            try {
                show(which, use(which, wide));
            } catch (LinkageError e) {
                show(which, kind(e), withoutHashes(e.getMessage()));
            }
        }

        @Override
        public void run() {
            for (int which = 0; which < 8; which++) attempt(which, new Demoted());
            // Sites that have been linked, and then compiled, still check each receiver.
            Wide kept = new Kept();
            for (int round = 0; round < 3; round++) {
                for (int which = 0; which < 2; which++) {
                    for (int i = 0; i < HOT; i++) use(which, kept);
                    attempt(which, kept);
                    attempt(which, new Demoted());
                }
            }
        }
    }

    public static void main(String[] args) throws Exception {
        ((Runnable) new Upgrader().create("UpgradedLibraries$Case")).run();
    }
}
