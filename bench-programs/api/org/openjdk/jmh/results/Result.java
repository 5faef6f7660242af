package org.openjdk.jmh.results;

/** One metric. Only JMH's runner makes one. */
public abstract class Result<T extends Result<T>> {
    Result() {}

    public abstract String getLabel();

    public abstract double getScore();

    public abstract double getScoreError();

    public abstract double[] getScoreConfidence();

    public abstract String getScoreUnit();

    public abstract long getSampleCount();
}
