package org.openjdk.jmh.infra;

/** Lets a benchmark that waits for another thread see that the iteration is over. */
public final class Control {
    public volatile boolean startMeasurement;
    public volatile boolean stopMeasurement;
}
