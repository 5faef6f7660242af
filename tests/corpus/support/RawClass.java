package support;

import java.lang.invoke.MethodHandleInfo;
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
            GOTO_W = 200, JSR_W = 201, FCONST_0 = 11, ALOAD_2 = 44, ALOAD_3 = 45, LLOAD_2 = 32, ISTORE_3 = 62,
            ASTORE = 58, LSTORE_2 = 65, ASTORE_2 = 77, ARETURN = 176, ARRAYLENGTH = 190, ATHROW = 191, CHECKCAST = 192,
            LDC = 18, INVOKEINTERFACE = 185;

    private static final int UTF8 = 1, CLASS = 7, FIELD = 9, METHOD = 10, INTERFACE_METHOD = 11, NAME_AND_TYPE = 12,
            HANDLE = 15, DYNAMIC = 17;

    public int version = 49;
    public int maxStack = 16;
    public int maxLocals = 300;
    /** Four numbers for each: start, end, target and class. */
    public int[] handlers = {};
    /** The bytes of the attribute. */
    public int[] stackMap = {0, 0};
    /** Code to replace the usual constructor's. */
    public int[] constructor;
    /** Code for a class initialiser, which is not marked static. */
    public int[] initialiser;

    private final ByteBuffer pool = ByteBuffer.allocate(4096);
    private int constants;
    private int bootstrap;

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

    public int interfaceMethod(String owner, String name, String descriptor) {
        return constant(INTERFACE_METHOD, type(owner), constant(NAME_AND_TYPE, text(name), text(descriptor)));
    }

    /** A constant that {@code owner.bootstrap} computes. It raises the version to 55. */
    public int dynamic(String owner, String name, String descriptor) {
        int method = method(owner, "bootstrap",
                "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/Class;)Ljava/lang/Object;");
        pool.put((byte) HANDLE).put((byte) MethodHandleInfo.REF_invokeStatic).putShort((short) method);
        bootstrap = ++constants;
        version = 55;
        return constant(DYNAMIC, 0, constant(NAME_AND_TYPE, text(name), text(descriptor)));
    }

    public IntUnaryOperator define(int... code) throws ReflectiveOperationException {
        return (IntUnaryOperator) new Reloader("Raw").define("Raw", bytes(code)).getConstructor().newInstance();
    }

    public byte[] bytes(int... code) {
        ByteBuffer body = ByteBuffer.allocate(4096 + code.length + 2 * handlers.length);
        putShorts(body, 0x21, type("Raw"), type("java/lang/Object"), 1, type("java/util/function/IntUnaryOperator"), 0,
                initialiser == null ? 2 : 3);
        if (initialiser != null) {
            putMethod(body, "<clinit>", "()V", initialiser, new int[0], new int[2]);
        }
        int[] usual = {ALOAD_0, INVOKESPECIAL, 0, method("java/lang/Object", "<init>", "()V"), RETURN};
        putMethod(body, "<init>", "()V", constructor == null ? usual : constructor, new int[0], new int[2]);
        putMethod(body, "applyAsInt", "(I)I", code, handlers, stackMap);
        putShorts(body, bootstrap == 0 ? new int[] {0} : new int[] {1, text("BootstrapMethods"), 0, 6, 1, bootstrap, 0});
        return file(body);
    }

    /** A class or interface with these flags and supertypes, and no members. */
    public byte[] empty(int flags, String name, String superclass, String... interfaces) {
        ByteBuffer body = ByteBuffer.allocate(14 + 2 * interfaces.length);
        putShorts(body, flags, type(name), type(superclass), interfaces.length);
        for (String each : interfaces) {
            putShorts(body, type(each));
        }
        putShorts(body, 0, 0, 0);
        return file(body);
    }

    private byte[] file(ByteBuffer body) {
        ByteBuffer file = ByteBuffer.allocate(10 + pool.position() + body.position());
        putShorts(file, 0xcafe, 0xbabe, 0, version, constants + 1);
        return file.put(pool.flip()).put(body.flip()).array();
    }

    private void putMethod(ByteBuffer out, String name, String descriptor, int[] code, int[] catches, int[] frames) {
        putShorts(out, 1, text(name), text(descriptor), 1, text("Code"));
        putShorts(out.putInt(18 + code.length + 2 * catches.length + frames.length), maxStack, maxLocals);
        putBytes(out.putInt(code.length), code);
        putShorts(out, catches.length / 4);
        putShorts(out, catches);
        putShorts(out, 1, text("StackMapTable"));
        putBytes(out.putInt(frames.length), frames);
    }

    private int text(String text) {
        pool.put((byte) UTF8).putShort((short) text.length()).put(text.getBytes(StandardCharsets.US_ASCII));
        return ++constants;
    }

    private int constant(int tag, int... references) {
        putShorts(pool.put((byte) tag), references);
        return ++constants;
    }

    private static void putBytes(ByteBuffer out, int[] values) {
        for (int value : values) {
            out.put((byte) value);
        }
    }

    private static void putShorts(ByteBuffer out, int... values) {
        for (int value : values) {
            out.putShort((short) value);
        }
    }
}
