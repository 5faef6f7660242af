package org.openjdk.jmh.runner;

import org.openjdk.jmh.profile.ProfilerException;

/** A run whose profilers could not start. */
public class ProfilersFailedException extends RunnerException {
    private static final long serialVersionUID = 1;

    public ProfilersFailedException(ProfilerException cause) {
        super(cause);
    }
}
