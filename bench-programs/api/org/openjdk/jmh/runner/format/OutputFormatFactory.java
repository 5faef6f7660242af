package org.openjdk.jmh.runner.format;

import crease.Unsupported;
import java.io.PrintStream;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Makes the runner's own {@link OutputFormat}. */
public class OutputFormatFactory {
    public static OutputFormat createFormatInstance(PrintStream out, VerboseMode verbosity) {
        throw new Unsupported("OutputFormatFactory");
    }
}
