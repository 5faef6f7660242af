package org.openjdk.jmh.runner.options;

/** A wrong command line. */
public class CommandLineOptionException extends Exception {
    private static final long serialVersionUID = 1;

    public CommandLineOptionException(String message) {
        super(message);
    }

    public CommandLineOptionException(String message, Throwable cause) {
        super(message, cause);
    }
}
