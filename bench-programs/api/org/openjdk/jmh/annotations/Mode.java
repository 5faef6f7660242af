package org.openjdk.jmh.annotations;

/** What a score means. */
public enum Mode {
    /** Operations per unit of time. */
    Throughput("thrpt"),
    /** Time per operation. */
    AverageTime("avgt"),
    /** The distribution of the times of single calls. */
    SampleTime("sample"),
    /** The time of one call. */
    SingleShotTime("ss"),
    /** Each of the others. */
    All("all");

    private final String shortLabel;

    Mode(String shortLabel) {
        this.shortLabel = shortLabel;
    }

    public String shortLabel() {
        return shortLabel;
    }

    /** The mode with this name or short label. */
    public static Mode deepValueOf(String name) {
        for (Mode mode : values()) {
            if (mode.shortLabel.equals(name)) {
                return mode;
            }
        }
        return valueOf(name);
    }
}
