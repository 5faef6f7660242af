import static support.Check.*;
import static support.RawClass.*;

import support.RawClass;

/** A refused access names the modules and loaders, and a class that failed to initialise says why from then on. */
public class AccessMessages {
    public static class Target {
        private static int secret;

        protected static int guarded() { return 1; }
    }

    static class Hidden {}

    static class Broken {
        static final int VALUE = Integer.parseInt("x");
    }

    static class Heir extends Broken {}

    static RawClass raw = new RawClass();

    static void attempt(int instruction, int constant) throws Exception {
        try {
            raw.define(instruction, 0, constant, ICONST_0, IRETURN).applyAsInt(0);
        } catch (IllegalAccessError e) {
            String[] pieces = e.getMessage().split("@");
            for (int i = 1; i < pieces.length; i++) {
                int end = 0;
                while (end < pieces[i].length() && Character.isLetterOrDigit(pieces[i].charAt(end))) end++;
                pieces[i] = pieces[i].substring(end);
            }
            show(String.join("@", pieces));
        }
        raw = new RawClass();
    }

    public static void main(String[] args) throws Exception {
        attempt(GETSTATIC, raw.field("AccessMessages$Target", "secret", "I"));
        attempt(INVOKESTATIC, raw.method("AccessMessages$Target", "guarded", "()I"));
        attempt(NEW, raw.type("AccessMessages$Hidden"));
        attempt(NEW, raw.type("jdk/internal/misc/VM"));
        for (int i = 0; i < 4; i++) {
            try {
                if (i % 2 == 0) new Heir(); else new Broken();
            } catch (LinkageError e) {
                show(e, "/", e.getCause(), "/", e.getCause().getStackTrace()[0].getMethodName());
            }
        }
    }
}
