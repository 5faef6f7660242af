package org.openjdk.jmh.annotations;

/** What a score means. */
public enum Mode {
    /** Operations per unit of time. */
    Throughput,
    /** Time per operation. */
    AverageTime,
    /** The distribution of the times of single calls. */
    SampleTime,
    /** The time of one call. */
    SingleShotTime,
    /** Each of the others. */
    All,
}
