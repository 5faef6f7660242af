package org.openjdk.jmh.runner;

import java.util.Collection;
import java.util.List;

/** A benchmark that threw. What it threw is among the suppressed exceptions. */
public class BenchmarkException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public BenchmarkException(Throwable failure) {
        this("the benchmark failed", List.of(failure));
    }

    @SuppressWarnings("this-escape") // `addSuppressed` is final.
    public BenchmarkException(String message, Collection<Throwable> failures) {
        super(message);
        failures.forEach(this::addSuppressed);
    }
}
