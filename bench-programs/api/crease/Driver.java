package crease;

import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;

/**
 * The child's half of {@code crease bench}; {@code src/bench/child.rs} is the other. Each benchmark gets a generated
 * subclass. This is not an API for benchmarks to use.
 *
 * <p>Standard input is a socket, which carries requests and replies, so a benchmark may print what it likes. Nothing
 * here uses lambdas or string concatenation, whose linkage would keep the JIT busy while the benchmark warms up.
 */
public abstract class Driver {
    private static final int WARM_UP = 1;
    private static final int MEASURE = 2;
    private static final int REPEAT = 3;
    private static final int FINISH = 4;

    private static final int DONE = 1;
    private static final int FAILED = 2;

    private static final long SHORT_CALL_NANOS = 10_000;
    private static final int MAX_BATCH = 1 << 28;

    /** The measuring loop reads this on every turn, which keeps the benchmark's own loads inside the loop. */
    protected volatile int batch;

    private final DataInputStream requests = new DataInputStream(new FileInputStream(FileDescriptor.in));
    private final DataOutputStream replies =
        new DataOutputStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.in)));
    private final Map<String, String> params = new HashMap<>();
    private final Pace shortCalls = new Pace();
    private final Pace longCalls = new Pace();

    protected abstract void setUpTrial() throws Throwable;

    protected abstract void setUpIteration() throws Throwable;

    /** Performs the benchmark {@link #batch} times. */
    protected abstract void $noinline$loop() throws Throwable;

    protected abstract void tearDownIteration() throws Throwable;

    protected abstract void tearDownTrial() throws Throwable;

    /** Answers requests until the last, then ends the process, whatever threads the benchmark has left running. */
    protected final void serve() throws IOException {
        System.setIn(new ByteArrayInputStream(new byte[0]));
        for (int left = requests.readInt(); left > 0; left--) {
            params.put(readText(), readText());
        }
        try {
            setUpTrial();
            replies.write(DONE);
            writeText(System.getProperty("java.version", ""));
            writeText(System.getProperty("java.vm.name", ""));
            writeText(System.getProperty("java.vm.version", ""));
            replies.flush();
            for (int request = requests.read(); request != FINISH && request != -1; request = requests.read()) {
                iterate(request, requests.readLong());
            }
            tearDownTrial();
            replies.write(DONE);
        } catch (Throwable failure) {
            StringWriter trace = new StringWriter();
            failure.printStackTrace(new PrintWriter(trace));
            replies.write(FAILED);
            writeText(trace.toString());
        }
        try {
            replies.flush();
        } finally {
            System.exit(0);
        }
    }

    /** Runs one iteration. The amount is its time in nanoseconds, or for {@link #REPEAT} the size of its one batch. */
    private void iterate(int request, long amount) throws Throwable {
        setUpIteration();
        if (request == MEASURE) {
            longCalls.run(amount, amount / 4);
        } else if (request == WARM_UP) {
            // Long calls give the loops a true profile. Short ones get whole methods compiled, not just their loops.
            longCalls.run(amount / 4, amount / 4);
            if (longCalls.nanos < amount) {
                shortCalls.run(amount - longCalls.nanos, SHORT_CALL_NANOS);
            }
        } else if (request == REPEAT) {
            batch = (int) amount;
            $noinline$loop();
        }
        tearDownIteration();
        replies.write(DONE);
        replies.writeLong(longCalls.operations);
        replies.writeLong(longCalls.nanos);
        replies.writeLong(longCalls.calls + shortCalls.calls);
        replies.flush();
    }

    /** Calls the loop with batches sized to take a given time. */
    private final class Pace {
        private int size = 1;
        /** Of the last run. */
        long operations, nanos;
        /** Of all runs. */
        long calls;

        void run(long duration, long nanosPerCall) throws Throwable {
            operations = 0;
            nanos = 0;
            do {
                batch = size;
                long start = System.nanoTime();
                $noinline$loop();
                long taken = Math.max(1, System.nanoTime() - start);
                calls++;
                operations += size;
                nanos += taken;
                double growth = Math.min(4.0, (double) nanosPerCall / taken);
                size = (int) Math.min(MAX_BATCH, size * growth + 1);
            } while (nanos < duration);
        }
    }

    /** Sets the {@code @Param} field {@code name}, which the class {@code owner} declares, in {@code state}. */
    protected final void setParam(Object state, String owner, String name) throws ReflectiveOperationException {
        Field field = Class.forName(owner).getDeclaredField(name);
        field.setAccessible(true);
        field.set(state, parse(field.getType(), params.get(name)));
    }

    private static Object parse(Class<?> type, String text) {
        if (type == String.class) {
            return text;
        } else if (type == int.class || type == Integer.class) {
            return Integer.valueOf(text);
        } else if (type == long.class || type == Long.class) {
            return Long.valueOf(text);
        } else if (type == short.class || type == Short.class) {
            return Short.valueOf(text);
        } else if (type == byte.class || type == Byte.class) {
            return Byte.valueOf(text);
        } else if (type == double.class || type == Double.class) {
            return Double.valueOf(text);
        } else if (type == float.class || type == Float.class) {
            return Float.valueOf(text);
        } else if ((type == boolean.class || type == Boolean.class) && (text.equals("true") || text.equals("false"))) {
            return Boolean.valueOf(text);
        } else if ((type == char.class || type == Character.class) && text.length() == 1) {
            return text.charAt(0);
        } else if (type.isEnum()) {
            for (Object constant : type.getEnumConstants()) {
                if (((Enum<?>) constant).name().equals(text)) {
                    return constant;
                }
            }
        }
        throw new IllegalArgumentException(
            new StringBuilder("@Param value \"").append(text).append("\" is no ").append(type.getName()).toString());
    }

    private String readText() throws IOException {
        byte[] bytes = new byte[requests.readInt()];
        requests.readFully(bytes);
        return new String(bytes, StandardCharsets.UTF_8);
    }

    private void writeText(String text) throws IOException {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        replies.writeInt(bytes.length);
        replies.write(bytes);
    }
}
