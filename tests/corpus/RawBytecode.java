import static support.Check.*;
import static support.RawClass.*;

import java.util.function.IntUnaryOperator;
import support.RawClass;

/** Valid bytecode that javac never writes. */
public class RawBytecode {
    public static boolean flag;
    public static byte small;

    static void run(String label, RawClass raw, int... code) throws Exception {
        IntUnaryOperator function = raw.define(code);
        for (int i = 0; i < HOT; i++) mix(function.applyAsInt(i % 300));
        report(label);
    }

    static void run(String label, int... code) throws Exception {
        run(label, new RawClass(), code);
    }

    /** Pushes four ints, shuffles them, and folds the {@code depth} that result in a way that shows their order. */
    static void shuffle(String label, int opcode, int depth) throws Exception {
        int[] start = {ILOAD_1, BIPUSH, 3, BIPUSH, 5, BIPUSH, 7, opcode};
        int[] fold = {BIPUSH, 31, IMUL, IADD};
        int[] code = java.util.Arrays.copyOf(start, start.length + (depth - 1) * fold.length + 1);
        for (int i = start.length; i < code.length; i++) code[i] = fold[(i - start.length) % fold.length];
        code[code.length - 1] = IRETURN;
        run(label, code);
    }

    public static void main(String[] args) throws Exception {
        shuffle("nop", NOP, 4);
        shuffle("swap", SWAP, 4);
        shuffle("pop2", POP2, 2);
        shuffle("dup_x1", DUP_X1, 5);
        shuffle("dup_x2", DUP_X2, 5);
        shuffle("dup2", DUP2, 6);
        shuffle("dup2_x1", DUP2_X1, 6);
        shuffle("dup2_x2", DUP2_X2, 6);
        run("dup_x2 over a long", ILOAD_1, I2L, BIPUSH, 9, DUP_X2, POP, L2I, ISUB, IRETURN);
        run("dup2_x2 of longs", ILOAD_1, I2L, BIPUSH, 9, I2L, DUP2_X2, POP2, L2I, ISTORE_2, L2I, ILOAD_2, ISUB,
                IRETURN);
        run("swap of a reference", ILOAD_1, ALOAD_0, SWAP, SWAP, POP, IRETURN);
        run("wide", ILOAD_1, WIDE, ISTORE, 1, 4, WIDE, IINC, 1, 4, -2, 0, WIDE, ILOAD, 1, 4, IRETURN);
        run("goto_w and dead code", GOTO_W, 0, 0, 0, 7, ICONST_0, IRETURN, ILOAD_1, IRETURN);
        run("subroutine",
                /* 0 */ JSR, 0, 11, NOP, JSR_W, 0, 0, 0, 7,
                /* 9 */ ILOAD_1, IRETURN,
                /* 11 */ ASTORE_3, IINC, 1, 5, RET, 3);
        run("loop with values on the stack",
                /* 0 */ ICONST_1, ICONST_0,
                /* 2 */ SWAP, ILOAD_1, IADD, IINC, 1, -7, ILOAD_1, IFGT, -1, -7, ISUB, IRETURN);
        run("loop with two entries",
                /* 0 */ ICONST_0, ISTORE_2, ILOAD_1, ICONST_1, IAND, IFEQ, 0, 6,
                /* 8 */ IINC, 2, 3,
                /* 11 */ IINC, 2, 100, IINC, 1, -7, ILOAD_1, IFGT, -1, -10, ILOAD_2, IRETURN);
        run("loop at the entry", IINC, 1, -7, ILOAD_1, IFGT, -1, -4, ILOAD_1, IRETURN);
        run("boolean array store", ICONST_1, NEWARRAY, 4, DUP, ICONST_0, ILOAD_1, BASTORE, ICONST_0, BALOAD, IRETURN);
        for (String[] field : new String[][] {{"flag", "Z"}, {"small", "B"}}) {
            RawClass raw = new RawClass();
            int index = raw.field("RawBytecode", field[0], field[1]);
            run(field[0], raw, ILOAD_1, PUTSTATIC, 0, index, GETSTATIC, 0, index, IRETURN);
        }
    }
}
