package org.openjdk.jmh;

import java.io.IOException;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;

/** JMH's entry point, which a benchmark's {@code main} may call. It refuses as {@link Runner} does. */
public final class Main {
    private Main() {}

    public static void main(String[] args) throws IOException {
        try {
            new Runner(new OptionsBuilder()).run();
        } catch (RunnerException refusal) {
            throw new UnsupportedOperationException(refusal.getMessage());
        }
    }
}
