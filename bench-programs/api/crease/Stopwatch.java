package crease;

import java.io.DataOutputStream;
import java.io.IOException;
import org.openjdk.jmh.annotations.Mode;

/** Calls one worker's loop in batches, and times them. */
final class Stopwatch {
    private static final long SHORT_BATCH_NANOS = 10_000;
    private static final int MAX_BATCH = 1 << 28;
    /** Twenty samples a millisecond, as in JMH. */
    private static final long SAMPLE_GAP_NANOS = 50_000;
    private static final int MAX_SAMPLES = 1 << 20;

    final Worker worker;
    private final Pace shortBatches = new Pace();
    private final Pace longBatches = new Pace();
    private volatile boolean isCut;
    /** In sample mode, JMH runs invocation fixtures around a whole batch. */
    private boolean hasFixturesAroundBatches;
    private long loopEntries;
    private int random = 1;

    // Of the last batch.
    private int lastCalls;
    private long lastNanos;
    private long lastElapsed;

    // Of the iteration. Only `calls` and `nanos` are scored.
    private long calls;
    private long nanos;
    private long allCalls;
    private long elapsed;
    private long allocated;
    private long[] samples = {};
    private int sampleCount;

    Stopwatch(Worker worker) {
        this.worker = worker;
        // Loads the management classes now, and not once the benchmark has been compiled.
        Allocation.ofCurrentThread();
    }

    void prepare(Request request) {
        isCut = false;
        hasFixturesAroundBatches = request.batchSize > 1 && worker.benchmarkParams.getMode() == Mode.SampleTime;
        worker.callsBetweenFixtures = request.batchSize;
        calls = nanos = allCalls = elapsed = sampleCount = 0;
        long room = request.kind != Request.Kind.SAMPLE ? 0 : 16 + 2 * (request.nanos / SAMPLE_GAP_NANOS);
        if (samples.length < Math.min(room, MAX_SAMPLES)) {
            samples = new long[(int) Math.min(room, MAX_SAMPLES)];
        }
    }

    /** The timed part of an iteration. It makes one call at least, unless it is a shot of none. */
    void run(Request request) throws Throwable {
        long allocatedBefore = Allocation.ofCurrentThread();
        long quarter = request.nanos / 4;
        if (request.kind == Request.Kind.SHOT) {
            if (request.batchSize > 0) {
                time(request.batchSize);
                score();
            }
        } else if (request.kind == Request.Kind.SAMPLE) {
            sample(request.nanos, request.batchSize);
        } else {
            // Long batches give the loops a true profile. Short ones get whole methods compiled, not just their loops.
            long longPart = request.kind == Request.Kind.WARM_UP ? quarter : request.nanos;
            do {
                longBatches.step(quarter);
                score();
            } while (elapsed < longPart && !isCut);
            while (elapsed < request.nanos && !isCut) {
                shortBatches.step(SHORT_BATCH_NANOS);
            }
        }
        allocated = allocatedBefore < 0 ? -1 : Allocation.ofCurrentThread() - allocatedBefore;
    }

    /** Ends the timed part after the current call. Any thread may ask. */
    void cut() {
        isCut = true;
        worker.batch = 1;
    }

    void callUntimed() throws Throwable {
        worker.batch = 1;
        worker.$noinline$loop();
    }

    void report(DataOutputStream out, double[] counters) throws IOException {
        out.writeInt(worker.threadParams.getSubgroupIndex());
        // The parent divides by these two.
        out.writeLong(Math.max(1, calls));
        out.writeLong(Math.max(1, nanos));
        out.writeLong(loopEntries);
        out.writeDouble((double) allocated / allCalls);
        out.writeInt(counters.length);
        for (double counter : counters) {
            out.writeDouble(counter);
        }
        out.writeInt(sampleCount);
        for (int i = 0; i < sampleCount; i++) {
            out.writeLong(samples[i]);
        }
    }

    private void sample(long duration, int batchSize) throws Throwable {
        long gap = Math.max(SAMPLE_GAP_NANOS, 2 * (duration / MAX_SAMPLES));
        do {
            time(batchSize);
            score();
            if (sampleCount < samples.length) {
                samples[sampleCount++] = lastNanos * batchSize / lastCalls;
            }
            // A gap of random length keeps the samples out of step with any rhythm in the benchmark.
            random = random * 1_664_525 + 1_013_904_223;
            int skipped = (int) (2.0 * gap * allCalls / elapsed * (random >>> 8) / (1 << 24));
            if (skipped >= batchSize) {
                time(skipped - skipped % batchSize);
            }
        } while (elapsed < duration && !isCut);
    }

    private void time(int size) throws Throwable {
        worker.batch = size;
        if (isCut) {
            worker.batch = 1;
        }
        long start = System.nanoTime();
        int done = hasFixturesAroundBatches ? worker.$noinline$loopOverBatches() : worker.$noinline$loop();
        lastElapsed = Math.max(1, System.nanoTime() - start);
        lastCalls = done;
        lastNanos = worker.nanosInCalls < 0 ? lastElapsed : worker.nanosInCalls;
        loopEntries++;
        allCalls += done;
        elapsed += lastElapsed;
    }

    private void score() {
        calls += lastCalls;
        nanos += lastNanos;
    }

    /** Sizes batches to take a given time. */
    private final class Pace {
        private int size = 1;

        void step(long batchNanos) throws Throwable {
            time(size);
            double fitting = (double) lastCalls * batchNanos / lastElapsed;
            size = (int) Math.min(MAX_BATCH, Math.min(4.0 * size, fitting) + 1);
        }
    }
}
