package org.openjdk.jmh.runner.options;

/** Where a chain of settings starts. */
public class OptionsBuilder implements ChainedOptionsBuilder, Options {
    @Override
    public Options build() {
        return this;
    }
}
