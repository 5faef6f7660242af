package support;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.function.IntUnaryOperator;

/**
 * Writes a class from raw bytecode, for what javac will not write. The class is {@code Raw}, and the code is its
 * {@code applyAsInt}, with the argument in local 1. Version 49 allows subroutines and needs no stack maps.
 */
public final class RawClass {
    public static final int NOP = 0, ACONST_NULL = 1, ICONST_0 = 3, ICONST_1 = 4, BIPUSH = 16, ILOAD = 21, ILOAD_1 = 27,
            ILOAD_2 = 28, ALOAD_0 = 42, BALOAD = 51, ISTORE = 54, ISTORE_2 = 61, ASTORE_3 = 78, BASTORE = 84, POP = 87,
            POP2 = 88, DUP = 89, DUP_X1 = 90, DUP_X2 = 91, DUP2 = 92, DUP2_X1 = 93, DUP2_X2 = 94, SWAP = 95, IADD = 96,
            ISUB = 100, IMUL = 104, IAND = 126, IINC = 132, I2L = 133, L2I = 136, IFEQ = 153, IFGT = 157, GOTO = 167,
            JSR = 168, RET = 169, IRETURN = 172, RETURN = 177, GETSTATIC = 178, PUTSTATIC = 179, GETFIELD = 180,
            INVOKEVIRTUAL = 182, INVOKESPECIAL = 183, INVOKESTATIC = 184, NEW = 187, NEWARRAY = 188, WIDE = 196,
            GOTO_W = 200, JSR_W = 201;

    private static final int UTF8 = 1, CLASS = 7, FIELD = 9, METHOD = 10, NAME_AND_TYPE = 12;

    private final ByteBuffer pool = ByteBuffer.allocate(4096);
    private int constants;

    /** Adds a constant, and returns its index, which fits in the low byte of an operand. */
    public int type(String name) {
        return constant(CLASS, text(name));
    }

    public int field(String owner, String name, String descriptor) {
        return constant(FIELD, type(owner), constant(NAME_AND_TYPE, text(name), text(descriptor)));
    }

    public int method(String owner, String name, String descriptor) {
        return constant(METHOD, type(owner), constant(NAME_AND_TYPE, text(name), text(descriptor)));
    }

    public IntUnaryOperator define(int... code) throws ReflectiveOperationException {
        ByteBuffer body = ByteBuffer.allocate(4096);
        putShorts(body, 0x21, type("Raw"), type("java/lang/Object"), 1, type("java/util/function/IntUnaryOperator"), 0,
                2);
        putMethod(body, "<init>", "()V", ALOAD_0, INVOKESPECIAL, 0, method("java/lang/Object", "<init>", "()V"),
                RETURN);
        putMethod(body, "applyAsInt", "(I)I", code);
        putShorts(body, 0);

        ByteBuffer file = ByteBuffer.allocate(10 + pool.position() + body.position());
        putShorts(file, 0xcafe, 0xbabe, 0, 49, constants + 1);
        file.put(pool.flip()).put(body.flip());
        return (IntUnaryOperator) new Reloader("Raw").define("Raw", file.array()).getConstructor().newInstance();
    }

    private void putMethod(ByteBuffer out, String name, String descriptor, int... code) {
        int maxStack = 16;
        int maxLocals = 300;
        putShorts(out, 1, text(name), text(descriptor), 1, text("Code"));
        putShorts(out, 0, 12 + code.length, maxStack, maxLocals, 0, code.length);
        for (int value : code) {
            out.put((byte) value);
        }
        putShorts(out, 0, 0);
    }

    private int text(String text) {
        pool.put((byte) UTF8).putShort((short) text.length()).put(text.getBytes(StandardCharsets.US_ASCII));
        return ++constants;
    }

    private int constant(int tag, int... references) {
        putShorts(pool.put((byte) tag), references);
        return ++constants;
    }

    private static void putShorts(ByteBuffer out, int... values) {
        for (int value : values) {
            out.putShort((short) value);
        }
    }
}
