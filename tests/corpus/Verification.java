// modes: int eager
import static support.Check.*;
import static support.RawClass.*;

import java.lang.invoke.MethodHandles;
import java.util.Arrays;
import support.RawClass;
import support.Reloader;

/** Code that the verifier must refuse, code that it must let pass, and when it runs and loads classes. */
public class Verification {
    static final int OLD = 49, TRANSITIONAL = 50, NEW_STYLE = 61;

    public static class Base {}

    public static class Derived extends Base {}

    public static class Unneeded implements Runnable {
        public void run() {}
    }

    public static class User {
        static Base widen(Derived derived) {
            return derived;
        }

        static Object unrelated(Unneeded unneeded) {
            Runnable asInterface = unneeded;
            return unneeded == null ? new Unneeded() : unneeded.toString().concat(String.valueOf(asInterface));
        }
    }

    static RawClass raw(int version) {
        RawClass raw = new RawClass();
        raw.version = version;
        return raw;
    }

    static void run(String label, RawClass raw, int... code) throws Exception {
        try {
            show(label, raw.version, raw.define(code).applyAsInt(5));
        } catch (LinkageError | RuntimeException e) {
            show(label, raw.version, kind(e));
        }
    }

    static void straightLine(int version) throws Exception {
        run("sound", raw(version), ILOAD_1, IRETURN);
        run("empty stack", raw(version), POP, ILOAD_1, IRETURN);
        run("float for int", raw(version), FCONST_0, IRETURN);
        run("wrong return", raw(version), ALOAD_0, ARETURN);
        run("no return", raw(version), ILOAD_1, POP);
        run("unset local", raw(version), ILOAD_2, IRETURN);
        run("local out of range", raw(version), ILOAD_1, WIDE, ISTORE, 1, 44, ILOAD_1, IRETURN);
        run("half a long", raw(version), ILOAD_1, I2L, POP, IRETURN);
        run("long cut by a store", raw(version), ILOAD_1, I2L, LSTORE_2, ILOAD_1, ISTORE_3, LLOAD_2, L2I, IRETURN);
        run("length of an object", raw(version), ALOAD_0, ARRAYLENGTH, IRETURN);
        run("bytes of an int array", raw(version), ICONST_1, NEWARRAY, 10, ICONST_0, BALOAD, IRETURN);
        run("throw of an object", raw(version), ALOAD_0, ATHROW);
        run("unknown opcode", raw(version), 203);
        run("jump into an instruction", raw(version), GOTO, 0, 4, BIPUSH, ILOAD_1, IRETURN);
        run("dead code", raw(version), ILOAD_1, IRETURN, POP, IRETURN);
        run("subroutine", raw(version), JSR, 0, 5, ILOAD_1, IRETURN, ASTORE_3, RET, 3);

        RawClass raw = raw(version);
        raw.maxStack = 1;
        run("stack overflow", raw, ILOAD_1, DUP, IADD, IRETURN);
        raw = raw(version);
        run("another's field", raw, ALOAD_0, GETFIELD, 0, raw.field("java/awt/Point", "x", "I"), IRETURN);
        raw = raw(version);
        run("missing class", raw, ALOAD_0, GETFIELD, 0, raw.field("Absent", "x", "I"), IRETURN);
        raw = raw(version);
        run("constant of the wrong kind", raw, GETSTATIC, 0, raw.type("Raw"), IRETURN);
        raw = raw(version);
        raw.handlers = new int[] {0, 1, 1, raw.type("java/lang/String")};
        run("catch of a string", raw, ACONST_NULL, ATHROW);
    }

    static void objects(int version) throws Exception {
        RawClass raw = raw(version);
        run("use before construction", raw, NEW, 0, raw.type("Raw"),
                INVOKEVIRTUAL, 0, raw.method("Raw", "hashCode", "()I"), IRETURN);
        raw = raw(version);
        run("another's constructor", raw, NEW, 0, raw.type("Raw"),
                INVOKESPECIAL, 0, raw.method("java/lang/Object", "<init>", "()V"), ILOAD_1, IRETURN);
        raw = raw(version);
        run("second construction", raw, ALOAD_0, INVOKESPECIAL, 0, raw.method("Raw", "<init>", "()V"), ILOAD_1, IRETURN);
        raw = raw(version);
        raw.constructor = new int[] {RETURN};
        run("no super call", raw, ILOAD_1, IRETURN);
        raw = raw(version);
        raw.initialiser = new int[] {RETURN};
        run("initialiser that is not static", raw, ILOAD_1, IRETURN);
        raw = raw(version);
        run("special call of a stranger", raw, ALOAD_0,
                INVOKESPECIAL, 0, raw.method("java/lang/String", "length", "()I"), IRETURN);
        for (String named : new String[] {"java/util/function/IntUnaryOperator", "java/lang/Runnable"}) {
            for (String[] method : new String[][] {{"getClass", "()Ljava/lang/Class;"}, {"hashCode", "()I"}}) {
                raw = raw(version);
                run(method[0].concat(" through ").concat(named), raw, ALOAD_0,
                        INVOKEINTERFACE, 0, raw.interfaceMethod(named, method[0], method[1]), 1, 0, ILOAD_1, IRETURN);
            }
        }
        for (String receiver : new String[] {"Raw", "java/lang/Object", "java/lang/String", "[I"}) {
            for (String[] method : new String[][] {{"finalize", "()V"}, {"clone", "()Ljava/lang/Object;"}}) {
                raw = raw(version);
                run(method[0].concat(" of ").concat(receiver), raw, ACONST_NULL, CHECKCAST, 0, raw.type(receiver),
                        INVOKEVIRTUAL, 0, raw.method("java/lang/Object", method[0], method[1]), ILOAD_1, IRETURN);
            }
        }
    }

    static void stackMaps(int version) throws Exception {
        int[][] tables = {
            {0, 0}, {0, 1, 4}, {0, 1, 3}, {0, 1, 60}, {0, 1, 68, 1}, {0, 1, 252, 0, 4, 1}, {0, 1, 250, 0, 4},
            {0, 1, 248, 0, 4}, {0, 1, 68, 9}, {0, 1, 200}, {0, 2, 4}, {0, 1, 68, 8, 0, 0},
        };
        for (int i = 0; i < tables.length; i++) {
            RawClass raw = raw(version);
            raw.stackMap = tables[i];
            run("table ".concat(String.valueOf(i)), raw, ILOAD_1, IFEQ, 0, 3, ILOAD_1, IRETURN);
        }
    }

    static void inference() throws Exception {
        run("stacks of two depths", raw(OLD), ILOAD_1, ILOAD_1, IFEQ, 0, 4, ILOAD_1, IRETURN);
        run("local of two types", raw(OLD), ILOAD_1, ISTORE_2, ILOAD_1, IFEQ, 0, 5, ALOAD_0, ASTORE_2, ILOAD_2, IRETURN);
        run("recursive subroutine", raw(OLD), JSR, 0, 5, ILOAD_1, IRETURN, ASTORE_3, JSR, -1, -1, RET, 3);
        run("return address loaded", raw(OLD), JSR, 0, 5, ILOAD_1, IRETURN, ASTORE_3, ALOAD_3, ASTORE_2, RET, 2);
        run("ret twice", raw(OLD), JSR, 0, 5, RET, 3, ASTORE_3, RET, 3);
        run("ret of an int", raw(OLD), RET, 1);
        run("two exits", raw(OLD), JSR, 0, 5, ILOAD_1, IRETURN, ASTORE_3, ILOAD_1, IFEQ, 0, 5, RET, 3, RET, 3);
        run("callers keep their own locals", raw(OLD),
                /* 0 */ ALOAD_0, ASTORE_2, JSR, 0, 12, ALOAD_2, POP,
                /* 7 */ ILOAD_1, ISTORE_2, JSR, 0, 5, ILOAD_2, IRETURN,
                /* 14 */ ASTORE_3, RET, 3);
        run("subroutine cuts a long", raw(OLD), ILOAD_1, I2L, LSTORE_2, JSR, 0, 6, LLOAD_2, L2I, IRETURN, ASTORE_3, RET, 3);
        run("ret from two subroutines", raw(OLD),
                /* 0 */ JSR, 0, 5, ILOAD_1, IRETURN,
                /* 5 */ ASTORE_2, JSR, 0, 5, ICONST_0, IRETURN,
                /* 11 */ ASTORE_3, RET, 2);
    }

    static void timing() throws Exception {
        Reloader loader = new Reloader("Verification$");
        Class<?> user = loader.loadClass("Verification$User");
        show("loaded", loader.requests);
        user.getFields();
        show("linked", loader.requests);

        Class<?> bad = new Reloader("Raw").define("Raw", raw(NEW_STYLE).bytes(POP));
        show("a bad class can be defined", bad.getName());
        for (int attempt = 0; attempt < 2; attempt++) {
            try {
                Class.forName("Raw", true, bad.getClassLoader());
            } catch (LinkageError e) {
                show("but not initialised", kind(e));
            }
        }
        try {
            MethodHandles.lookup().defineHiddenClass(raw(NEW_STYLE).bytes(POP), false);
        } catch (LinkageError e) {
            show("a hidden class is linked at once", kind(e));
        }
    }

    public static void main(String[] args) throws Exception {
        for (int version : new int[] {OLD, TRANSITIONAL, NEW_STYLE}) {
            straightLine(version);
            objects(version);
            stackMaps(version);
        }
        inference();
        timing();
        for (int version : new int[] {44, 45, 62, 69, 99}) run("version", raw(version), ILOAD_1, IRETURN);
        try {
            new Reloader("Raw").define("Raw", Arrays.copyOf(raw(Runtime.version().feature() + 45).bytes(RETURN), 8));
        } catch (LinkageError e) {
            show("only the start of a newer file", kind(e));
        }
    }
}
