package org.openjdk.jmh.runner.options;

import crease.Unsupported;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.results.format.ResultFormatType;
import org.openjdk.jmh.util.Optional;

/** What a {@link ChainedOptionsBuilder} builds. It keeps no setting, so none can be read back. */
public interface Options {
    default List<String> getIncludes() { throw refusal("getIncludes"); }
    default List<String> getExcludes() { throw refusal("getExcludes"); }
    default List<String> getWarmupIncludes() { throw refusal("getWarmupIncludes"); }
    default Collection<Mode> getBenchModes() { throw refusal("getBenchModes"); }
    default Optional<TimeUnit> getTimeUnit() { throw refusal("getTimeUnit"); }
    default Optional<Integer> getOperationsPerInvocation() { throw refusal("getOperationsPerInvocation"); }
    default Optional<Integer> getThreads() { throw refusal("getThreads"); }
    default Optional<int[]> getThreadGroups() { throw refusal("getThreadGroups"); }
    default Optional<Boolean> shouldSyncIterations() { throw refusal("shouldSyncIterations"); }
    default Optional<TimeValue> getTimeout() { throw refusal("getTimeout"); }
    default Optional<Integer> getWarmupIterations() { throw refusal("getWarmupIterations"); }
    default Optional<TimeValue> getWarmupTime() { throw refusal("getWarmupTime"); }
    default Optional<Integer> getWarmupBatchSize() { throw refusal("getWarmupBatchSize"); }
    default Optional<WarmupMode> getWarmupMode() { throw refusal("getWarmupMode"); }
    default Optional<Integer> getMeasurementIterations() { throw refusal("getMeasurementIterations"); }
    default Optional<TimeValue> getMeasurementTime() { throw refusal("getMeasurementTime"); }
    default Optional<Integer> getMeasurementBatchSize() { throw refusal("getMeasurementBatchSize"); }
    default Optional<Integer> getForkCount() { throw refusal("getForkCount"); }
    default Optional<Integer> getWarmupForkCount() { throw refusal("getWarmupForkCount"); }
    default Optional<String> getJvm() { throw refusal("getJvm"); }
    default Optional<Collection<String>> getJvmArgs() { throw refusal("getJvmArgs"); }
    default Optional<Collection<String>> getJvmArgsPrepend() { throw refusal("getJvmArgsPrepend"); }
    default Optional<Collection<String>> getJvmArgsAppend() { throw refusal("getJvmArgsAppend"); }
    default Optional<Collection<String>> getParameter(String name) { throw refusal("getParameter"); }
    default Optional<Boolean> shouldDoGC() { throw refusal("shouldDoGC"); }
    default Optional<Boolean> shouldFailOnError() { throw refusal("shouldFailOnError"); }
    default List<ProfilerConfig> getProfilers() { throw refusal("getProfilers"); }
    default Optional<VerboseMode> verbosity() { throw refusal("verbosity"); }
    default Optional<String> getOutput() { throw refusal("getOutput"); }
    default Optional<String> getResult() { throw refusal("getResult"); }
    default Optional<ResultFormatType> getResultFormat() { throw refusal("getResultFormat"); }

    private static RuntimeException refusal(String method) {
        return new Unsupported("Options." + method);
    }
}
