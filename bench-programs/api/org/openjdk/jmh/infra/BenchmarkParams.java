package org.openjdk.jmh.infra;

import crease.Unsupported;
import java.util.Collection;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.util.Version;

/** How the running benchmark is set up. A benchmark or a fixture may take one. */
public abstract class BenchmarkParams implements Comparable<BenchmarkParams> {
    protected BenchmarkParams() {}

    public abstract String getBenchmark();

    public abstract Mode getMode();

    public abstract TimeUnit getTimeUnit();

    public abstract int getOpsPerInvocation();

    /** The fewest, where the schedule is adaptive. */
    public abstract int getForks();

    public abstract int getWarmupForks();

    public abstract IterationParams getWarmup();

    public abstract IterationParams getMeasurement();

    public abstract TimeValue getTimeout();

    /** Whether threads make untimed calls until all of them are running. */
    public abstract boolean shouldSynchIterations();

    public abstract int getThreads();

    /** How many threads of a group run each method. */
    public abstract int[] getThreadGroups();

    public abstract Collection<String> getThreadGroupLabels();

    public abstract Collection<String> getParamsKeys();

    /** Null if there is no such parameter. */
    public abstract String getParam(String key);

    public abstract String getJvm();

    public abstract Collection<String> getJvmArgs();

    public abstract String getJdkVersion();

    public abstract String getVmName();

    public abstract String getVmVersion();

    /** The benchmark, its mode and its parameters, fit for a file's name. */
    public abstract String id();

    public String getJmhVersion() {
        return Version.getPlainVersion();
    }

    public String generatedBenchmark() {
        throw new Unsupported("BenchmarkParams.generatedBenchmark");
    }

    /** A process has one of these, so only JMH's runner has two to compare. */
    @Override
    public int compareTo(BenchmarkParams other) {
        if (other != this) {
            throw new Unsupported("BenchmarkParams.compareTo");
        }
        return 0;
    }
}
