package org.openjdk.jmh.results.format;

/** The formats of JMH's result files. */
public enum ResultFormatType {
    TEXT,
    CSV,
    SCSV,
    JSON,
    LATEX,
}
