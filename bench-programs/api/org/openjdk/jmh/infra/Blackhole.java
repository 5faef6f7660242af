package org.openjdk.jmh.infra;

/**
 * Keeps values alive, so that a JIT cannot delete the work that computes them.
 *
 * <p>The harness names {@code consumeCompiler} in a {@code -XX:CompileCommand=blackhole} flag. A JIT then computes the
 * argument and emits no call. Without that flag the methods are merely empty.
 */
public final class Blackhole {
    private static volatile long burnt = 1;

    /** JMH asks for a pass phrase here, to discourage making one by hand. Any text will do. */
    public Blackhole(String passPhrase) {}

    /** JMH drops here the object that its blackhole last kept. This one keeps none. */
    public void evaporate(String passPhrase) {}

    public void consume(boolean value) {
        consumeCompiler(value);
    }

    public void consume(byte value) {
        consumeCompiler(value);
    }

    public void consume(char value) {
        consumeCompiler(value);
    }

    public void consume(short value) {
        consumeCompiler(value);
    }

    public void consume(int value) {
        consumeCompiler(value);
    }

    public void consume(long value) {
        consumeCompiler(value);
    }

    public void consume(float value) {
        consumeCompiler(value);
    }

    public void consume(double value) {
        consumeCompiler(value);
    }

    public void consume(Object value) {
        consumeCompiler(value);
    }

    /** Takes time in proportion to {@code tokens}. */
    public static void consumeCPU(long tokens) {
        long chain = burnt;
        for (long left = tokens; left > 0; left--) {
            chain += (chain * 0x2545F4914F6CDD1DL + left) >>> 16;
        }
        // Hardly ever true, so that threads do not contend, but a compiler cannot know that.
        if (chain == 0) {
            burnt = tokens;
        }
    }

    private static void consumeCompiler(boolean value) {}

    private static void consumeCompiler(byte value) {}

    private static void consumeCompiler(char value) {}

    private static void consumeCompiler(short value) {}

    private static void consumeCompiler(int value) {}

    private static void consumeCompiler(long value) {}

    private static void consumeCompiler(float value) {}

    private static void consumeCompiler(double value) {}

    private static void consumeCompiler(Object value) {}
}
