package org.openjdk.jmh.util;

/** The release of JMH that this API follows. */
public class Version {
    public static String getPlainVersion() {
        return "1.37";
    }

    public static String getVersion() {
        return "JMH " + getPlainVersion() + ", as Crease implements it";
    }
}
