package org.openjdk.jmh.runner.options;

/** A profiler's name and its options. */
public class ProfilerConfig {
    private final String name;
    private final String options;

    public ProfilerConfig(String name) {
        this(name, "");
    }

    public ProfilerConfig(String name, String options) {
        this.name = name;
        this.options = options;
    }

    public String getKlass() {
        return name;
    }

    public String getOpts() {
        return options;
    }
}
