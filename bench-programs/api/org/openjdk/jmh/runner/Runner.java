package org.openjdk.jmh.runner;

import crease.Unsupported;
import java.util.Collection;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.format.OutputFormat;
import org.openjdk.jmh.runner.options.CommandLineOptions;
import org.openjdk.jmh.runner.options.Options;

/** Lets a benchmark with JMH's usual {@code main} compile. {@code crease bench} takes the runner's place. */
public class Runner {
    public Runner(Options options) {}

    public Runner(Options options, OutputFormat format) {}

    public Collection<RunResult> run() throws RunnerException {
        throw new RunnerException(new Unsupported("Runner").getMessage());
    }

    public RunResult runSingle() throws RunnerException {
        throw new RunnerException(new Unsupported("Runner").getMessage());
    }

    public void list() {
        throw new Unsupported("Runner.list");
    }

    public void listWithParams(CommandLineOptions options) {
        throw new Unsupported("Runner.listWithParams");
    }

    public boolean runSystemGC() {
        throw new Unsupported("Runner.runSystemGC");
    }
}
