package org.openjdk.jmh.annotations;

/** How often a fixture runs. */
public enum Level {
    /** Once in each process. */
    Trial,
    /** Once for each iteration, warm-up included. */
    Iteration,
    /** Once for each call of the benchmark. */
    Invocation,
}
