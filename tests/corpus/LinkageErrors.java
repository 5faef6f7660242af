import static support.Check.*;
import static support.RawClass.*;

import java.util.function.IntUnaryOperator;
import support.RawClass;

/** A reference that cannot be linked fails when it is reached, and again each time after. */
public class LinkageErrors {
    public static class Target {
        public static final int CONSTANT = Integer.parseInt("1");
        public static int shared;
        private static int secret;
        public int own;

        public static int sharedMethod() { return 1; }
        private static int secretMethod() { return 2; }
        public int ownMethod() { return 3; }
        public static native int unbound();
    }

    static class Hidden {}

    static RawClass raw = new RawClass();

    /** Runs {@code instruction} on the result of {@code push}, but only when the argument is not zero. */
    static void attempt(String label, int push, int instruction, int constant) throws Exception {
        IntUnaryOperator function = raw.define(ILOAD_1, IFEQ, 0, 9, push, instruction, 0, constant, ICONST_1, IRETURN,
                ICONST_0, IRETURN);
        raw = new RawClass();
        for (int i = 0; i < HOT; i++) function.applyAsInt(0);
        String[] outcomes = new String[2];
        for (int i = 0; i < outcomes.length; i++) {
            try {
                function.applyAsInt(1);
            } catch (LinkageError e) {
                outcomes[i] = kind(e);
            }
        }
        show(label, outcomes[0], outcomes[1]);
    }

    public static void main(String[] args) throws Exception {
        String target = "LinkageErrors$Target";
        attempt("sound", NOP, GETSTATIC, raw.field(target, "shared", "I"));
        attempt("no class", NOP, NEW, raw.type("Absent"));
        attempt("no field", NOP, GETSTATIC, raw.field(target, "shared", "J"));
        attempt("no method", NOP, INVOKESTATIC, raw.method(target, "absent", "()I"));
        attempt("private field", NOP, GETSTATIC, raw.field(target, "secret", "I"));
        attempt("private method", NOP, INVOKESTATIC, raw.method(target, "secretMethod", "()I"));
        attempt("class of another package", NOP, NEW, raw.type("LinkageErrors$Hidden"));
        attempt("final field", ICONST_0, PUTSTATIC, raw.field(target, "CONSTANT", "I"));
        attempt("instance field as static", NOP, GETSTATIC, raw.field(target, "own", "I"));
        attempt("static field as instance", ACONST_NULL, GETFIELD, raw.field(target, "shared", "I"));
        attempt("instance method as static", NOP, INVOKESTATIC, raw.method(target, "ownMethod", "()I"));
        attempt("static method as virtual", ACONST_NULL, INVOKEVIRTUAL, raw.method(target, "sharedMethod", "()I"));
        attempt("interface as class", ACONST_NULL, INVOKEVIRTUAL, raw.method("java/lang/Runnable", "run", "()V"));
        attempt("new of an abstract class", NOP, NEW, raw.type("java/lang/Number"));
        attempt("new of an interface", NOP, NEW, raw.type("java/lang/Runnable"));
        attempt("unbound native", NOP, INVOKESTATIC, raw.method(target, "unbound", "()I"));
    }
}
