package org.openjdk.jmh.runner.options;

/** Whether JMH's runner warms benchmarks up alone or together. */
public enum WarmupMode {
    INDI,
    BULK,
    BULK_INDI;

    public boolean isBulk() {
        return this != INDI;
    }

    public boolean isIndi() {
        return this != BULK;
    }
}
