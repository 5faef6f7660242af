package api;

import java.io.*;
import java.util.*;
import org.openjdk.jmh.annotations.*;
import org.openjdk.jmh.infra.*;
import org.openjdk.jmh.profile.*;
import org.openjdk.jmh.results.*;
import org.openjdk.jmh.results.format.*;
import org.openjdk.jmh.runner.*;
import org.openjdk.jmh.runner.format.*;
import org.openjdk.jmh.runner.options.*;
import org.openjdk.jmh.util.*;

/** Uses the parts of JMH's API that projects use around their benchmarks. The comments are what JMH 1.37 prints. */
@State(Scope.Thread)
public class Reporting {
    @Param("a b/c") String text;

    @Benchmark
    @BenchmarkMode(Mode.SingleShotTime)
    @Fork(Defaults.THREADS)
    @Measurement(iterations = Measurement.BLANK_ITERATIONS, time = 3, batchSize = Warmup.BLANK_BATCHSIZE)
    public void show(Blackhole blackhole, BenchmarkParams params) throws IOException {
        blackhole.evaporate("Yes, I am Stephen Hawking, and know a thing or two about black holes.");
        print(params.id()); // prints: api.Reporting.show-SingleShotTime-text-a+b%2Fc
        print(params.getMeasurement(), params.getJmhVersion()); // prints: IterationParams(1, 3 s, 1), 1.37
        print(params.getWarmup()); // prints: IterationParams(0, single-shot, 1)
        print(Mode.deepValueOf("av").longLabel()); // prints: Average time, time/op
        print(CompilerControl.Mode.DONT_INLINE.command(), Defaults.TIMEOUT); // prints: dontinline, 10 min
        print(Utils.roundUp(7, 3), Utils.max(List.of(1, 4)), JDKVersion.parseMajor("21-ea")); // prints: 9, 4, 21

        Statistics some = new ListStatistics(new long[] {8, 1, 4, 3});
        print(some.getMean(), some.getVariance() * 3, some.getPercentile(50)); // prints: 4.0, 26.0, 3.5
        print(some.getPercentile(0), some.getPercentile(99), some.getN()); // prints: 1.0, 8.0, 4
        print(Math.round(1e4 * some.getMeanErrorAt(0.999))); // prints: 190236
        print(Math.round(1e4 * new ListStatistics(new long[] {1, 2, 4}).getMeanErrorAt(0.9))); // prints: 25752
        Result<?> result = new ScalarResult("bytes", 5, "B", AggregationPolicy.AVG);
        print(result.getScore(), result.getScoreError(), result.getRole()); // prints: 5.0, NaN, SECONDARY

        File file = FileUtils.tempFile("lines");
        FileUtils.writeLines(file, List.of("one"));
        FileUtils.appendLines(file, List.of("two"));
        print(FileUtils.readAllLines(file)); // prints: [one, two]
    }

    static void print(Object... values) {
        System.out.println(Utils.join(Arrays.stream(values).map(String::valueOf).toList(), ", "));
    }

    public static class Heap implements InternalProfiler {
        @Override public String getDescription() { return "free bytes"; }
        @Override public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {}

        @Override
        public Collection<? extends Result> afterIteration(BenchmarkParams b, IterationParams i, IterationResult r) {
            return List.of(new ScalarResult("free", Runtime.getRuntime().freeMemory(), "B", AggregationPolicy.MIN));
        }
    }

    public static void main(String[] args) throws Exception {
        CommandLineOptions given = new CommandLineOptions(args);
        Options options = new OptionsBuilder().parent(given).addProfiler(Heap.class).addProfiler(PausesProfiler.class)
            .forks(given.getForkCount().orElse(Defaults.MEASUREMENT_FORKS)).build();
        try {
            OutputFormat format = OutputFormatFactory.createFormatInstance(System.out, VerboseMode.SILENT);
            Collection<RunResult> runs = new Runner(options, format).run();
            ResultFormatFactory.getInstance(ResultFormatType.JSON, System.out).writeOut(runs);
            for (BenchmarkResult fork : runs.iterator().next().getBenchmarkResults()) {
                for (IterationResult iteration : fork.getIterationResults()) {
                    print(iteration.getPrimaryResult().getStatistics().getMax(), iteration.getMetadata().getAllOps());
                }
            }
        } catch (NoBenchmarksException | BenchmarkException failure) {
            throw new RunnerException(failure);
        }
    }
}
