package org.openjdk.jmh.results;

import java.util.Collection;
import java.util.Map;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.util.Multimap;

/** The metrics of one fork. Only JMH's runner makes one. */
@SuppressWarnings("rawtypes") // As callers spell Result.
public abstract class BenchmarkResult {
    BenchmarkResult() {}

    public abstract BenchmarkParams getParams();

    public abstract Result getPrimaryResult();

    public abstract Map<String, Result> getSecondaryResults();

    public abstract String getScoreUnit();

    public abstract Collection<IterationResult> getIterationResults();

    public abstract Multimap<String, Result> getBenchmarkResults();

    public abstract void addBenchmarkResult(Result result);

    public abstract BenchmarkResultMetaData getMetadata();
}
