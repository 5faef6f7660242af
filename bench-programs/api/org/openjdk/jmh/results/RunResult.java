package org.openjdk.jmh.results;

import java.util.Collection;
import java.util.Comparator;
import java.util.Map;
import org.openjdk.jmh.infra.BenchmarkParams;

/** The metrics of one benchmark. Only JMH's runner makes one. */
@SuppressWarnings("rawtypes") // As callers spell Result.
public abstract class RunResult {
    public static final Comparator<RunResult> DEFAULT_SORT_COMPARATOR = Comparator.comparing(RunResult::getParams);

    RunResult() {}

    public abstract BenchmarkParams getParams();

    public abstract Result getPrimaryResult();

    public abstract Map<String, Result> getSecondaryResults();

    public abstract Collection<BenchmarkResult> getBenchmarkResults();

    public abstract BenchmarkResult getAggregatedResult();
}
