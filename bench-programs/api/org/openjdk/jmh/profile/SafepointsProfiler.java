package org.openjdk.jmh.profile;

/** Only a name: see {@link Profiler}. */
public final class SafepointsProfiler implements Profiler {}
