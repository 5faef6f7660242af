package org.openjdk.jmh.runner;

import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.results.format.ResultFormatType;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;
import org.openjdk.jmh.runner.options.WarmupMode;

/** What JMH does where neither an annotation nor an option says. */
public class Defaults {
    public static final int WARMUP_ITERATIONS = 5;
    public static final int WARMUP_ITERATIONS_SINGLESHOT = 0;
    public static final int WARMUP_BATCHSIZE = 1;
    public static final int WARMUP_FORKS = 0;
    public static final TimeValue WARMUP_TIME = TimeValue.seconds(10);
    public static final WarmupMode WARMUP_MODE = WarmupMode.INDI;

    public static final int MEASUREMENT_ITERATIONS = 5;
    public static final int MEASUREMENT_ITERATIONS_SINGLESHOT = 1;
    public static final int MEASUREMENT_BATCHSIZE = 1;
    public static final int MEASUREMENT_FORKS = 5;
    public static final TimeValue MEASUREMENT_TIME = TimeValue.seconds(10);

    public static final String INCLUDE_BENCHMARKS = ".*";
    public static final Mode BENCHMARK_MODE = Mode.Throughput;
    public static final Integer OPS_PER_INVOCATION = 1;
    public static final int THREADS = 1;
    public static final TimeValue TIMEOUT = TimeValue.minutes(10);
    public static final boolean SYNC_ITERATIONS = true;
    public static final boolean DO_GC = false;
    public static final boolean FAIL_ON_ERROR = false;

    public static final TimeUnit OUTPUT_TIMEUNIT = TimeUnit.SECONDS;
    public static final VerboseMode VERBOSITY = VerboseMode.NORMAL;
    public static final ResultFormatType RESULT_FORMAT = ResultFormatType.CSV;
    public static final String RESULT_FILE_PREFIX = "jmh-result";
}
