package org.openjdk.jmh.runner.format;

import java.io.IOException;
import java.util.Collection;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.results.BenchmarkResult;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.RunResult;

/** Where JMH's runner reports its progress. */
public interface OutputFormat {
    void startRun();

    void startBenchmark(BenchmarkParams benchmark);

    void iteration(BenchmarkParams benchmark, IterationParams iteration, int number);

    void iterationResult(BenchmarkParams benchmark, IterationParams iteration, int number, IterationResult result);

    void endBenchmark(BenchmarkResult result);

    void endRun(Collection<RunResult> results);

    void print(String text);

    void println(String text);

    void verbosePrintln(String text);

    void write(int oneByte);

    void write(byte[] bytes) throws IOException;

    void flush();

    void close();
}
