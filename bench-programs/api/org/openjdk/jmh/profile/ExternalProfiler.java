package org.openjdk.jmh.profile;

import java.io.File;
import java.util.Collection;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.results.BenchmarkResult;
import org.openjdk.jmh.results.Result;

/** A profiler that JMH runs around the fork. */
@SuppressWarnings("rawtypes") // As callers spell Result.
public interface ExternalProfiler extends Profiler {
    Collection<String> addJVMInvokeOptions(BenchmarkParams benchmark);

    Collection<String> addJVMOptions(BenchmarkParams benchmark);

    void beforeTrial(BenchmarkParams benchmark);

    Collection<? extends Result> afterTrial(BenchmarkResult result, long pid, File out, File err);

    boolean allowPrintOut();

    boolean allowPrintErr();
}
