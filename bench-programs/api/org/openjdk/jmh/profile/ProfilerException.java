package org.openjdk.jmh.profile;

/** A profiler that cannot start. */
public class ProfilerException extends Exception {
    private static final long serialVersionUID = 1;

    public ProfilerException(String message) {
        super(message);
    }

    public ProfilerException(Exception cause) {
        super(cause);
    }

    public ProfilerException(String message, Throwable cause) {
        super(message, cause);
    }
}
