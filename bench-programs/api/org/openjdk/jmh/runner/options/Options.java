package org.openjdk.jmh.runner.options;

/** What a {@link ChainedOptionsBuilder} builds. */
public interface Options {}
