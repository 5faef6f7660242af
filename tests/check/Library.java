// undone-by: stable linkers intrinsics

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.util.function.IntUnaryOperator;
import java.util.zip.CRC32;

/** The library's machinery that leaves no call behind. */
public class Library {
    static final MethodHandle TRIPLE;
    static final VarHandle COUNT;

    static {
        try {
            TRIPLE = MethodHandles.lookup().findStatic(Library.class, "triple", MethodType.methodType(int.class, int.class));
            COUNT = MethodHandles.lookup().findVarHandle(Library.class, "count", int.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    int count;

    static int triple(int x) {
        return x * 3;
    }

    /// CHECK-START: handle final
    /// CHECK-NOT: call
    static int handle(int x) throws Throwable {
        return (int) TRIPLE.invokeExact(x);
    }

    /// CHECK-START: variable final
    /// CHECK-NOT: call
    /// CHECK: load this.count
    int variable() {
        return (int) COUNT.get(this);
    }

    /// CHECK-START: captured final
    /// CHECK-NOT: call
    /// CHECK-NOT: new
    static int captured(int x) {
        IntUnaryOperator add = y -> x + y;
        return add.applyAsInt(5);
    }

    /// CHECK-START: copied final
    /// CHECK-NOT: call
    /// CHECK: leaf copy32
    static void copied(int[] from, int[] to, int count) {
        System.arraycopy(from, 0, to, 0, count);
    }

    /// CHECK-START: compared final
    /// CHECK: mismatch
    static boolean compared(String a, String b) {
        return a.equals(b);
    }

    /// CHECK-START: rounded final
    /// CHECK-NOT: call
    /// CHECK: leaf sin
    /// CHECK: floor
    static double rounded(double x) {
        return Math.floor(Math.sin(x));
    }

    /// CHECK-START: asker final
    /// CHECK-NOT: getCallerClass
    static Object asker() {
        return MethodHandles.lookup();
    }

    /// CHECK-START: checksum final
    /// CHECK: leaf CRC32.update
    static void checksum(CRC32 crc, int next) {
        crc.update(next);
    }

    public static void main(String[] args) throws Throwable {
        for (int i = 0; i < 3000; i++) {
            handle(i);
            new Library().variable();
            captured(i);
            copied(new int[9], new int[9], i & 7);
            compared("abc", "abd");
            rounded(i);
            asker();
            checksum(new CRC32(), i);
        }
    }
}
