package org.openjdk.jmh.results;

/** One number from a profiler. */
public class ScalarResult extends Result<ScalarResult> {
    public ScalarResult(String label, double value, String unit, AggregationPolicy policy) {
        super(ResultRole.SECONDARY, label, of(value), unit, policy);
    }
}
