package org.openjdk.jmh.runner;

/** A run whose patterns match nothing. */
public class NoBenchmarksException extends RunnerException {
    private static final long serialVersionUID = 1;

    public NoBenchmarksException() {}
}
