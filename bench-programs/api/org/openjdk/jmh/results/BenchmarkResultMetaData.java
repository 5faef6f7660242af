package org.openjdk.jmh.results;

/** When a fork's phases began, and their operations. Only JMH's runner makes one. */
public abstract class BenchmarkResultMetaData {
    BenchmarkResultMetaData() {}

    public abstract long getStartTime();

    public abstract long getWarmupTime();

    public abstract long getMeasurementTime();

    public abstract long getStopTime();

    public abstract long getWarmupOps();

    public abstract long getMeasurementOps();
}
