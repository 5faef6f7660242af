// crease-flags: --cache-slots 2

import static support.Check.*;

import java.util.Collections;
import support.Reloader;

/** With tiny type and string tables nearly every literal evicts another. No program may be able to tell. */
public class TableEviction {
    static class GuestA {}
    static class GuestB {}
    static class GuestC {}
    static class GuestD {}
    static class GuestMissing {}

    public static class Guest implements Runnable {
        static Object[] literals() {
            return new Object[] {GuestA.class, GuestB.class, GuestC.class, GuestD.class, GuestA[].class, "a", "b", "c",
                    "d"};
        }

        static Object missing() {
            try {
                return GuestMissing.class;
            } catch (NoClassDefFoundError e) {
                return null;
            }
        }

        @Override public void run() {
            Object[] first = literals();
            int same = 0, failed = 0;
            for (int i = 0; i < HOT; i++) {
                Object[] again = literals();
                for (int k = 0; k < first.length; k++) same += again[k] == first[k] ? 1 : 0;
                failed += missing() == null ? 1 : 0;
                if (i % 1000 == 0) System.gc();
            }
            show("same", same, "failed", failed);
        }
    }

    /** It has the missing class at the second time of asking, which must never come. */
    static class Reluctant extends Reloader {
        Reluctant() { super("TableEviction$Guest"); }

        @Override protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (name.endsWith("Missing") && Collections.frequency(requests, name) == 1) {
                throw new ClassNotFoundException(name);
            }
            return super.findClass(name);
        }
    }

    public static void main(String[] args) throws Exception {
        Reluctant loader = new Reluctant();
        ((Runnable) loader.create("TableEviction$Guest")).run();
        show(loader.requests);
    }
}
