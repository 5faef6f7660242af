package org.openjdk.jmh.results;

/** How samples make a score. */
public enum AggregationPolicy {
    AVG,
    SUM,
    MAX,
    MIN,
}
