package org.openjdk.jmh.runner.options;

/** How much JMH's runner prints. */
public enum VerboseMode {
    SILENT,
    NORMAL,
    EXTRA;

    public boolean equalsOrHigherThan(VerboseMode other) {
        return compareTo(other) >= 0;
    }
}
