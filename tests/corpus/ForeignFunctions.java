// jdk: 25
// flags: --enable-native-access=ALL-UNNAMED
// modes: int default eager gcstress-eager
// gcstress: 20000
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static support.Check.HOT;
import static support.Check.mix;
import static support.Check.report;
import static support.Check.show;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Arrays;

/** Calls to the C library, and from it. */
public class ForeignFunctions {
    static final Linker LINKER = Linker.nativeLinker();
    static final Arena ARENA = Arena.ofShared();
    static final MemoryLayout MIXED = MemoryLayout.structLayout(JAVA_DOUBLE, JAVA_LONG);
    static final MethodHandle LDEXPF = function("ldexpf", FunctionDescriptor.of(JAVA_FLOAT, JAVA_FLOAT, JAVA_INT));

    public static void main(String[] args) throws Throwable {
        for (int i = 0; i < HOT; i++) {
            mix((float) LDEXPF.invokeExact(i / 7f, i % 9 - 4));
        }
        report("ldexpf");
        structs();
        options();
        upcalls();
        directCalls();
        MemorySegment memory = ARENA.allocate(8);
        ARENA.close();
        try {
            memory.get(JAVA_INT, 0);
        } catch (IllegalStateException e) {
            show(e);
        }
    }

    static MethodHandle function(String name, FunctionDescriptor descriptor, Linker.Option... options) {
        return LINKER.downcallHandle(LINKER.defaultLookup().findOrThrow(name), descriptor, options);
    }

    static MemorySegment pointer(String name, FunctionDescriptor descriptor) throws Exception {
        MethodHandle target = MethodHandles.lookup().findStatic(ForeignFunctions.class, name, descriptor.toMethodType());
        return LINKER.upcallStub(target, descriptor, ARENA);
    }

    static void structs() throws Throwable {
        MemoryLayout longs = MemoryLayout.structLayout(JAVA_LONG, JAVA_LONG);
        MethodHandle ldiv = function("ldiv", FunctionDescriptor.of(longs, JAVA_LONG, JAVA_LONG));
        MemorySegment quotient = (MemorySegment) ldiv.invokeExact((SegmentAllocator) ARENA, -100L, 7L);
        show(Arrays.toString(quotient.toArray(JAVA_LONG)));
        MemoryLayout complex = MemoryLayout.structLayout(JAVA_DOUBLE, JAVA_DOUBLE);
        MethodHandle conj = function("conj", FunctionDescriptor.of(complex, complex));
        MemorySegment conjugate = (MemorySegment) conj.invoke(ARENA, ARENA.allocateFrom(JAVA_DOUBLE, 1.5, 2.5));
        show(Arrays.toString(conjugate.toArray(JAVA_DOUBLE)));
    }

    static void options() throws Throwable {
        MethodHandle snprintf = function("snprintf", FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_LONG, ADDRESS,
            JAVA_INT, JAVA_DOUBLE, JAVA_LONG, ADDRESS, JAVA_INT, JAVA_LONG), Linker.Option.firstVariadicArg(3));
        MemorySegment text = ARENA.allocate(64);
        show(snprintf.invoke(text, 64L, ARENA.allocateFrom("%d %g %ld %s %d %ld"), -1, 0.5, 1L << 40,
            ARENA.allocateFrom("four"), -5, 6L), text.getString(0));

        MemorySegment state = ARENA.allocate(Linker.Option.captureStateLayout());
        MethodHandle close =
            function("close", FunctionDescriptor.of(JAVA_INT, JAVA_INT), Linker.Option.captureCallState("errno"));
        show(close.invoke(state, -1), "errno", state.get(JAVA_INT, 0));

        byte[] bytes = new byte[6];
        function("memset", FunctionDescriptor.ofVoid(ADDRESS, JAVA_INT, JAVA_LONG), Linker.Option.critical(true))
            .invoke(MemorySegment.ofArray(bytes).asSlice(2), 9, 3L);
        show(Arrays.toString(bytes));
    }

    static final MethodHandle FILL =
        function("memset", FunctionDescriptor.ofVoid(ADDRESS, JAVA_INT, JAVA_LONG), Linker.Option.critical(true));
    static final FunctionDescriptor CROWDED = FunctionDescriptor.of(
        JAVA_DOUBLE, JAVA_INT, JAVA_LONG, JAVA_INT, JAVA_LONG, JAVA_INT, JAVA_LONG, JAVA_INT, JAVA_FLOAT, JAVA_LONG, JAVA_INT);
    static final MethodHandle WEIGH = LINKER.downcallHandle(CROWDED);

    static double weigh(int a, long b, int c, long d, int e, long f, int g, float h, long i, int j) {
        if (a % 1000 == 0) System.gc();
        return a + 2 * b + 3 * c + 5 * d + 7 * e + 11 * f + 13 * g + 17 * h + 19 * i + 23 * j;
    }

    /** Compiled code makes these calls itself, since their handles are constants. */
    static void directCalls() throws Throwable {
        MemorySegment weigh = pointer("weigh", CROWDED);
        for (int n = 0; n < HOT; n++) {
            byte[] bytes = new byte[9];
            FILL.invokeExact(MemorySegment.ofArray(bytes).asSlice(n % 4), n, 5L);
            mix(Arrays.hashCode(bytes));
            mix((double) WEIGH.invokeExact(weigh, n, 1L << n, -n, 4L, 5, -6L, ~n, 0.5f, 9L * n, n % 7));
        }
        report("direct");
    }

    static void upcalls() throws Throwable {
        MemorySegment numbers = ARENA.allocateFrom(JAVA_INT, 5, -3, 9, 0, 2, 7, -8);
        MemoryLayout toInt = ADDRESS.withTargetLayout(JAVA_INT);
        function("qsort", FunctionDescriptor.ofVoid(ADDRESS, JAVA_LONG, JAVA_LONG, ADDRESS))
            .invoke(numbers, 7L, 4L, pointer("compare", FunctionDescriptor.of(JAVA_INT, toInt, toInt)));
        show(Arrays.toString(numbers.toArray(JAVA_INT)));

        FunctionDescriptor wide = FunctionDescriptor.of(MIXED, JAVA_BYTE, JAVA_LONG, JAVA_FLOAT, JAVA_LONG, JAVA_LONG,
            JAVA_LONG, JAVA_LONG, JAVA_DOUBLE, JAVA_INT, JAVA_LONG);
        MemorySegment mixed = (MemorySegment) LINKER.downcallHandle(pointer("wide", wide), wide)
            .invoke(ARENA, (byte) -1, 2L, 3.5f, 4L, 5L, 6L, 7L, 8.25, -9, 10L);
        show(mixed.get(JAVA_DOUBLE, 0), mixed.get(JAVA_LONG, 8));

        MemorySegment id = ARENA.allocate(JAVA_LONG);
        MemorySegment routine = pointer("routine", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG));
        function("pthread_create", FunctionDescriptor.ofVoid(ADDRESS, JAVA_LONG, ADDRESS, JAVA_LONG))
            .invoke(id, 0L, routine, 41L);
        function("pthread_join", FunctionDescriptor.ofVoid(JAVA_LONG, ADDRESS)).invoke(id.get(JAVA_LONG, 0), id);
        show("joined", id.get(JAVA_LONG, 0), attached.isDaemon(), attached.isAlive());
    }

    static int compare(MemorySegment left, MemorySegment right) {
        System.gc();
        return Integer.compare(left.get(JAVA_INT, 0), right.get(JAVA_INT, 0));
    }

    static MemorySegment wide(byte a, long b, float c, long d, long e, long f, long g, double h, int i, long j) {
        show(a, b, c, d, e, f, g, h, i, j);
        MemorySegment result = ARENA.allocate(MIXED);
        result.set(JAVA_DOUBLE, 0, c + h);
        result.set(JAVA_LONG, 8, i * j);
        return result;
    }

    static volatile Thread attached;

    static long routine(long argument) {
        attached = Thread.currentThread();
        return argument + 1;
    }
}
