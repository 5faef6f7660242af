package org.openjdk.jmh.runner.options;

import crease.Unsupported;
import java.io.IOException;

/** JMH's command line as options. It is not read. */
public class CommandLineOptions implements Options {
    public CommandLineOptions(String... arguments) throws CommandLineOptionException {}

    public boolean shouldHelp() { throw refusal("shouldHelp"); }
    public boolean shouldList() { throw refusal("shouldList"); }
    public boolean shouldListWithParams() { throw refusal("shouldListWithParams"); }
    public boolean shouldListProfilers() { throw refusal("shouldListProfilers"); }
    public boolean shouldListResultFormats() { throw refusal("shouldListResultFormats"); }
    public void showHelp() throws IOException { throw refusal("showHelp"); }
    public void listProfilers() { throw refusal("listProfilers"); }
    public void listResultFormats() { throw refusal("listResultFormats"); }

    private static RuntimeException refusal(String method) {
        return new Unsupported("CommandLineOptions." + method);
    }
}
