package org.openjdk.jmh.results;

/** An iteration's operations. Only JMH's runner makes one. */
public abstract class IterationResultMetaData {
    IterationResultMetaData() {}

    public abstract long getMeasuredOps();

    public abstract long getAllOps();
}
