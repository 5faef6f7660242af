import static support.RawClass.*;

import java.util.Arrays;
import support.RawClass;
import support.Reloader;

/** Goes up to each of the VM's limits and past it, and prints what happens. */
public class Limits {
    interface Attempt {
        Object run() throws Exception;
    }

    static final int CLASS = 0x21, INTERFACE = 0x601;

    static void attempt(String label, Attempt attempt) {
        try {
            System.out.println(label + ": " + attempt.run());
        } catch (Throwable thrown) {
            System.out.println(label + ": " + (thrown.getCause() == null ? thrown : thrown.getCause()));
        }
    }

    static int recurse(int depth) {
        return recurse(depth + 1) + 1;
    }

    static int[] padded(int length, int... end) {
        int[] code = new int[length];
        System.arraycopy(end, 0, code, length - end.length, end.length);
        return code;
    }

    static Class<?> chain(int depth) throws ClassNotFoundException {
        Reloader loader = new Reloader("C");
        String name = "java/lang/Object";
        for (int level = 1; level <= depth; level++) {
            loader.define("C" + level, new RawClass().empty(CLASS, "C" + level, name));
            name = "C" + level;
        }
        return Class.forName(name, true, loader);
    }

    /** Both interfaces of a level extend both of the level above, so the paths to the top double each time. */
    static Class<?> diamonds(int depth) throws ClassNotFoundException {
        Reloader loader = new Reloader("I");
        String[] above = {};
        for (int level = 0; level < depth; level++) {
            String[] pair = {"Ia" + level, "Ib" + level};
            for (String name : pair) loader.define(name, new RawClass().empty(INTERFACE, name, "java/lang/Object", above));
            above = pair;
        }
        loader.define("Impl", new RawClass().empty(CLASS, "Impl", "java/lang/Object", above));
        return Class.forName("Impl", true, loader);
    }

    /** Fills the last of 30,000 locals, and then branches thousands of times. */
    static int manyLocalsAndBranches() throws Exception {
        int[] code = padded(5 + 3 * 20_000 + 2, ILOAD_1, IRETURN);
        System.arraycopy(new int[] {ILOAD_1, WIDE, ISTORE, 117, 47}, 0, code, 0, 5);
        for (int at = 5; at < code.length - 2; at += 3) System.arraycopy(new int[] {GOTO, 0, 3}, 0, code, at, 3);
        RawClass raw = new RawClass();
        raw.maxLocals = 30_000;
        return raw.define(code).applyAsInt(1);
    }

    /** Each subroutine calls the next twice, so that copying them doubles the code each time. */
    static int nestedSubroutines(int depth) throws Exception {
        int[] code = Arrays.copyOf(new int[] {JSR, 0, 5, ILOAD_1, IRETURN}, 5 + 10 * depth + 4);
        for (int level = 0; level < depth; level++) {
            int[] subroutine = {ASTORE, level + 2, JSR, 0, 8, JSR, 0, 5, RET, level + 2};
            System.arraycopy(subroutine, 0, code, 5 + 10 * level, 10);
        }
        System.arraycopy(new int[] {ASTORE, depth + 2, RET, depth + 2}, 0, code, code.length - 4, 4);
        return new RawClass().define(code).applyAsInt(1);
    }

    static int withFrame(int locals, int stack) throws Exception {
        RawClass raw = new RawClass();
        raw.maxLocals = locals;
        raw.maxStack = stack;
        return raw.define(ILOAD_1, IRETURN).applyAsInt(1);
    }

    public static void main(String[] args) {
        attempt("heap", () -> new long[20 << 20]);
        attempt("array", () -> new byte[Integer.MAX_VALUE]);
        attempt("stack", () -> recurse(0));
        attempt("longest method", () -> new RawClass().define(padded(65_535, ILOAD_1, IRETURN)).applyAsInt(1));
        attempt("longer method", () -> new RawClass().define(padded(65_536, ILOAD_1, IRETURN)));
        attempt("largest frame", () -> withFrame(65_529, 1));
        attempt("larger frame", () -> withFrame(65_530, 1));
        attempt("complex method", Limits::manyLocalsAndBranches);
        attempt("some subroutines", () -> nestedSubroutines(8));
        attempt("more subroutines", () -> nestedSubroutines(60));
        attempt("deepest class", () -> chain(500));
        attempt("deeper class", () -> chain(501));
        attempt("diamonds", () -> diamonds(100));
    }
}
