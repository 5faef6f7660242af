package org.openjdk.jmh;

import crease.Unsupported;
import java.io.IOException;

/** JMH's entry point, which a benchmark's {@code main} may call. It refuses as the runner does. */
public final class Main {
    private Main() {}

    public static void main(String[] args) throws IOException {
        throw new Unsupported("Main");
    }
}
