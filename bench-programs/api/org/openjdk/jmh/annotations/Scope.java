package org.openjdk.jmh.annotations;

/** Which threads share an instance of a state. */
public enum Scope {
    /** All of them. */
    Benchmark,
    /** Those of one group. */
    Group,
    /** None: each has its own. */
    Thread,
}
