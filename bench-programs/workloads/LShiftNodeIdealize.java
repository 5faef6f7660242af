package org.openjdk.bench.vm.compiler;

import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Blackhole;

/** What folding a right shift into the left shift after it is worth. Follows OpenJDK's benchmark of the same name. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 5, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(3)
public class LShiftNodeIdealize {
    private static final int SIZE = 3000;

    /** Folds to {@code (i << 4) & -256}. */
    @Benchmark
    public void testShiftInt(Blackhole blackhole) {
        for (int i = 0; i < SIZE; i++) {
            blackhole.consume((i >> 4) << 8);
        }
    }

    /** Folds to {@code (i >> 4) & -16}. */
    @Benchmark
    public void testShiftInt2(Blackhole blackhole) {
        for (int i = 0; i < SIZE; i++) {
            blackhole.consume((i >> 8) << 4);
        }
    }

    /** Folds to {@code (i << 4) & 256}. */
    @Benchmark
    public void testShiftAndInt(Blackhole blackhole) {
        for (int i = 0; i < SIZE; i++) {
            blackhole.consume(((i >> 4) & 1) << 8);
        }
    }

    /** Folds to {@code (i << 4) & -256}. */
    @Benchmark
    public void testShiftLong(Blackhole blackhole) {
        for (long i = 0; i < SIZE; i++) {
            blackhole.consume((i >> 4) << 8);
        }
    }

    /** Folds to {@code (i >> 4) & -16}. */
    @Benchmark
    public void testShiftLong2(Blackhole blackhole) {
        for (long i = 0; i < SIZE; i++) {
            blackhole.consume((i >> 8) << 4);
        }
    }

    /** Folds to {@code (i << 4) & 256}. */
    @Benchmark
    public void testShiftAndLong(Blackhole blackhole) {
        for (long i = 0; i < SIZE; i++) {
            blackhole.consume(((i >> 4) & 1) << 8);
        }
    }

    @Benchmark
    public void testRgbaToAbgr(Blackhole blackhole, Pixels pixels) {
        for (int i = 0; i < pixels.values.length; i++) {
            blackhole.consume(rgbaToAbgr(pixels.values[i]));
        }
    }

    /** Not a byte swap: the top byte is shifted with its sign, so a negative input sets the result's upper bits. */
    private static int rgbaToAbgr(int rgba) {
        int red = (rgba & 0xFF000000) >> 24;
        int green = (rgba & 0x00FF0000) >> 16;
        int blue = (rgba & 0x0000FF00) >> 8;
        int alpha = rgba & 0x000000FF;
        return (alpha << 24) | (blue << 16) | (green << 8) | red;
    }

    @State(Scope.Benchmark)
    public static class Pixels {
        int[] values;

        @Setup
        public void fill() {
            Random random = new Random(1000);
            values = new int[64];
            for (int i = 0; i < values.length; i++) {
                values[i] = random.nextInt();
            }
        }
    }
}
