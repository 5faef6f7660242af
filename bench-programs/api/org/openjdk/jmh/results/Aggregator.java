package org.openjdk.jmh.results;

import java.util.Collection;

/** Merges the metrics of several threads or iterations. */
@SuppressWarnings("rawtypes") // As callers spell Result.
public interface Aggregator<R extends Result> {
    R aggregate(Collection<R> results);
}
