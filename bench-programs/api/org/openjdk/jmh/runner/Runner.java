package org.openjdk.jmh.runner;

import java.util.Collection;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.options.Options;

/** Lets a benchmark with JMH's usual {@code main} compile. {@code crease bench} takes the runner's place. */
public class Runner {
    private static final String REFUSAL = "JMH's Runner is not supported: give this source to `crease bench`, "
        + "or put JMH's own jar on the class path";

    public Runner(Options options) {}

    public Collection<RunResult> run() throws RunnerException {
        throw new RunnerException(REFUSAL);
    }

    public RunResult runSingle() throws RunnerException {
        throw new RunnerException(REFUSAL);
    }
}
