package org.openjdk.jmh.results.format;

import crease.Unsupported;
import java.io.PrintStream;

/** Makes the writers of JMH's result files. */
public class ResultFormatFactory {
    private ResultFormatFactory() {}

    public static ResultFormat getInstance(ResultFormatType type, String file) {
        throw new Unsupported("ResultFormatFactory");
    }

    public static ResultFormat getInstance(ResultFormatType type, PrintStream out) {
        throw new Unsupported("ResultFormatFactory");
    }
}
