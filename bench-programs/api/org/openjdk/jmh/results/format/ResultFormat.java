package org.openjdk.jmh.results.format;

import java.util.Collection;
import org.openjdk.jmh.results.RunResult;

/** Writes results in one format. */
public interface ResultFormat {
    void writeOut(Collection<RunResult> results);
}
