package org.openjdk.jmh.runner.options;

/** JMH's command line as options. */
public class CommandLineOptions implements Options {
    public CommandLineOptions(String... arguments) throws CommandLineOptionException {}
}
