package org.openjdk.jmh.runner;

/** A run that failed. */
public class RunnerException extends Exception {
    private static final long serialVersionUID = 1;

    public RunnerException() {}

    public RunnerException(String message) {
        super(message);
    }

    public RunnerException(Throwable cause) {
        super(cause);
    }

    public RunnerException(String message, Throwable cause) {
        super(message, cause);
    }
}
