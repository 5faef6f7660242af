package org.openjdk.jmh.results;

import java.util.Map;
import org.openjdk.jmh.infra.BenchmarkParams;

/** The metrics of one benchmark. Only JMH's runner makes one. */
public abstract class RunResult {
    RunResult() {}

    public abstract BenchmarkParams getParams();

    public abstract Result<?> getPrimaryResult();

    @SuppressWarnings("rawtypes") // As callers spell it.
    public abstract Map<String, Result> getSecondaryResults();
}
