package org.openjdk.jmh.util;

/** Reads the version of a JDK. */
public class JDKVersion {
    /** The number that it starts with, or -1. */
    public static int parseMajor(String version) {
        String major = version.replaceFirst("\\D.*", "");
        return major.isEmpty() ? -1 : Integer.parseInt(major);
    }
}
