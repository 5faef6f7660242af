package org.openjdk.jmh.profile;

import java.util.Collection;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.Result;

/** A profiler that JMH runs inside the fork. */
@SuppressWarnings("rawtypes") // As callers spell Result.
public interface InternalProfiler extends Profiler {
    void beforeIteration(BenchmarkParams benchmark, IterationParams iteration);

    Collection<? extends Result> afterIteration(BenchmarkParams benchmark, IterationParams iteration,
        IterationResult result);
}
