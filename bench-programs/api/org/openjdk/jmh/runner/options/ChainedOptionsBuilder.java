package org.openjdk.jmh.runner.options;

import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.profile.Profiler;
import org.openjdk.jmh.results.format.ResultFormatType;

/** The settings of JMH's runner. None is kept, since {@link org.openjdk.jmh.runner.Runner} refuses to run. */
public interface ChainedOptionsBuilder {
    Options build();

    default ChainedOptionsBuilder parent(Options other) { return this; }
    default ChainedOptionsBuilder include(String regex) { return this; }
    default ChainedOptionsBuilder exclude(String regex) { return this; }
    default ChainedOptionsBuilder includeWarmup(String regex) { return this; }
    default ChainedOptionsBuilder param(String name, String... values) { return this; }
    default ChainedOptionsBuilder mode(Mode mode) { return this; }
    default ChainedOptionsBuilder timeUnit(TimeUnit unit) { return this; }
    default ChainedOptionsBuilder operationsPerInvocation(int count) { return this; }
    default ChainedOptionsBuilder threads(int count) { return this; }
    default ChainedOptionsBuilder threadGroups(int... counts) { return this; }
    default ChainedOptionsBuilder syncIterations(boolean value) { return this; }
    default ChainedOptionsBuilder timeout(TimeValue time) { return this; }
    default ChainedOptionsBuilder warmupIterations(int count) { return this; }
    default ChainedOptionsBuilder warmupTime(TimeValue time) { return this; }
    default ChainedOptionsBuilder warmupBatchSize(int size) { return this; }
    default ChainedOptionsBuilder warmupMode(WarmupMode mode) { return this; }
    default ChainedOptionsBuilder measurementIterations(int count) { return this; }
    default ChainedOptionsBuilder measurementTime(TimeValue time) { return this; }
    default ChainedOptionsBuilder measurementBatchSize(int size) { return this; }
    default ChainedOptionsBuilder forks(int count) { return this; }
    default ChainedOptionsBuilder warmupForks(int count) { return this; }
    default ChainedOptionsBuilder jvm(String path) { return this; }
    default ChainedOptionsBuilder jvmArgs(String... arguments) { return this; }
    default ChainedOptionsBuilder jvmArgsPrepend(String... arguments) { return this; }
    default ChainedOptionsBuilder jvmArgsAppend(String... arguments) { return this; }
    default ChainedOptionsBuilder detectJvmArgs() { return this; }
    default ChainedOptionsBuilder shouldDoGC(boolean value) { return this; }
    default ChainedOptionsBuilder shouldFailOnError(boolean value) { return this; }
    default ChainedOptionsBuilder addProfiler(Class<? extends Profiler> profiler) { return this; }
    default ChainedOptionsBuilder addProfiler(Class<? extends Profiler> profiler, String options) { return this; }
    default ChainedOptionsBuilder addProfiler(String profiler) { return this; }
    default ChainedOptionsBuilder addProfiler(String profiler, String options) { return this; }
    default ChainedOptionsBuilder verbosity(VerboseMode mode) { return this; }
    default ChainedOptionsBuilder output(String file) { return this; }
    default ChainedOptionsBuilder result(String file) { return this; }
    default ChainedOptionsBuilder resultFormat(ResultFormatType format) { return this; }
}
