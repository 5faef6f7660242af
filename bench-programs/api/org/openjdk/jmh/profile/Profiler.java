package org.openjdk.jmh.profile;

/** One of JMH's profilers, which a {@code main} may name. Crease runs none of them. */
public interface Profiler {}
