package org.openjdk.jmh.results;

import java.util.Collection;
import java.util.Map;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.util.Multimap;

/** The metrics of one iteration. Only JMH's runner makes one. */
@SuppressWarnings("rawtypes") // As callers spell Result.
public abstract class IterationResult {
    IterationResult() {}

    public abstract BenchmarkParams getBenchmarkParams();

    public abstract IterationParams getParams();

    public abstract Result getPrimaryResult();

    public abstract Map<String, Result> getSecondaryResults();

    public abstract String getScoreUnit();

    public abstract Collection<Result> getRawPrimaryResults();

    public abstract Multimap<String, Result> getRawSecondaryResults();

    public abstract void addResult(Result result);

    public abstract void addResults(Collection<? extends Result> results);

    public abstract IterationResultMetaData getMetadata();
}
