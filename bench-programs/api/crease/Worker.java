package crease;

import java.lang.reflect.Field;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.Blackhole;
import org.openjdk.jmh.infra.Control;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.infra.ThreadParams;

/** One thread's states and measuring loop. Each benchmark method gets a generated subclass. */
public abstract class Worker {
    enum Step { SET_UP_TRIAL, SET_UP_ITERATION, TEAR_DOWN_ITERATION, TEAR_DOWN_TRIAL }

    /**
     * How many calls the loop is to make. It reads this on every turn, which keeps the benchmark's own loads inside the
     * loop, and lets another thread cut it short.
     */
    protected volatile int batch;
    /** For {@link #$noinline$loopOverBatches}. It is volatile for the first of those reasons. */
    protected volatile int callsBetweenFixtures = 1;
    /** A loop that has fixtures between its calls leaves here the time of the calls alone. */
    protected long nanosInCalls = -1;

    protected final Blackhole blackhole = new Blackhole("");
    protected Control control;
    protected BenchmarkParams benchmarkParams;
    protected IterationParams iterationParams;
    protected ThreadParams threadParams;

    private Trial trial;
    /** Moves the states in the heap. As a field before theirs, it does so after a collection too. */
    private byte[] shift;

    protected abstract void setUpTrial() throws Throwable;

    protected abstract void setUpIteration() throws Throwable;

    /** Performs the benchmark {@link #batch} times, and returns how often it did. */
    protected abstract int $noinline$loop() throws Throwable;

    /** The same, but any invocation fixtures run once for {@link #callsBetweenFixtures} calls. */
    protected int $noinline$loopOverBatches() throws Throwable {
        return $noinline$loop();
    }

    protected abstract void tearDownIteration() throws Throwable;

    protected abstract void tearDownTrial() throws Throwable;

    /** The values of the {@code @AuxCounters}. */
    protected abstract double[] counters() throws Throwable;

    /** Whether the benchmark or one of its fixtures takes a {@link Control}. */
    protected abstract boolean takesControl();

    final void join(Trial joined, ThreadParams place) {
        trial = joined;
        control = joined.control;
        benchmarkParams = joined;
        iterationParams = joined.firstIteration();
        threadParams = place;
    }

    final void perform(Step step) throws Throwable {
        if (step == Step.SET_UP_TRIAL) {
            shift = new byte[trial.shift()];
            setUpTrial();
        } else if (step == Step.SET_UP_ITERATION) {
            setUpIteration();
        } else if (step == Step.TEAR_DOWN_ITERATION) {
            tearDownIteration();
        } else {
            tearDownTrial();
        }
    }

    /** Whether other threads run the benchmark too. */
    protected final boolean hasCompany() {
        return threadParams.getThreadCount() > 1;
    }

    protected final Shared sharedByAll(String stateClass) {
        return trial.shared(stateClass, -1);
    }

    protected final Shared sharedByGroup(String stateClass) {
        return trial.shared(stateClass, threadParams.getGroupIndex());
    }

    /** Sets the {@code @Param} field {@code name}, which the class {@code owner} declares, in {@code state}. */
    protected final void setParam(Object state, String owner, String name) throws ReflectiveOperationException {
        Field field = Class.forName(owner).getDeclaredField(name);
        field.setAccessible(true);
        field.set(state, ParamValues.parse(field.getType(), trial.getParam(name)));
    }
}
