package org.openjdk.jmh.runner;

/** Whether an iteration counts towards the score. */
public enum IterationType {
    WARMUP,
    MEASUREMENT,
}
