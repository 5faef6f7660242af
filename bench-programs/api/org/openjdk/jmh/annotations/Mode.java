package org.openjdk.jmh.annotations;

import java.util.ArrayList;
import java.util.List;

/** What a score means. */
public enum Mode {
    /** Operations per unit of time. */
    Throughput("thrpt", "Throughput, ops/time"),
    /** Time per operation. */
    AverageTime("avgt", "Average time, time/op"),
    /** The distribution of the times of single calls. */
    SampleTime("sample", "Sampling time"),
    /** The time of one call. */
    SingleShotTime("ss", "Single shot invocation time"),
    /** Each of the others. */
    All("all", "All benchmark modes");

    private final String shortLabel;
    private final String longLabel;

    Mode(String shortLabel, String longLabel) {
        this.shortLabel = shortLabel;
        this.longLabel = longLabel;
    }

    public String shortLabel() {
        return shortLabel;
    }

    public String longLabel() {
        return longLabel;
    }

    /** The mode with this name, or the only one whose short label starts with it. */
    public static Mode deepValueOf(String name) {
        List<Mode> matches = new ArrayList<>();
        for (Mode mode : values()) {
            if (mode.name().equals(name) || mode.shortLabel.startsWith(name)) {
                matches.add(mode);
            }
        }
        if (matches.size() != 1) {
            throw new IllegalStateException("\"" + name + "\" is not exactly one of " + getKnown());
        }
        return matches.get(0);
    }

    /** Each mode as {@code Throughput/thrpt}. */
    public static List<String> getKnown() {
        List<String> known = new ArrayList<>();
        for (Mode mode : values()) {
            known.add(mode.name() + "/" + mode.shortLabel);
        }
        return known;
    }
}
