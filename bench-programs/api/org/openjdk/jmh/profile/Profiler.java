package org.openjdk.jmh.profile;

import crease.Unsupported;

/** One of JMH's profilers, which a {@code main} may name, or a project's own. Crease runs none of them. */
public interface Profiler {
    default String getDescription() {
        throw new Unsupported(getClass().getSimpleName());
    }
}
