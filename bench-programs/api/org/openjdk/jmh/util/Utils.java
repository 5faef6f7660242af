package org.openjdk.jmh.util;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;

/** Those of JMH's odds and ends that benchmarks use. */
public class Utils {
    private Utils() {}

    /** JMH first keeps the machine busy, in case that wakes more processors. */
    public static int figureOutHotCPUs() {
        return Runtime.getRuntime().availableProcessors();
    }

    public static long getPid() {
        return ProcessHandle.current().pid();
    }

    public static long getPid(Process process) {
        return process.pid();
    }

    public static boolean isWindows() {
        return System.getProperty("os.name").startsWith("Windows");
    }

    public static String getCurrentJvm() {
        return Path.of(System.getProperty("java.home"), "bin", "java").toString();
    }

    public static String getCurrentJvmVersion() {
        return "JDK " + System.getProperty("java.version") + ", VM " + System.getProperty("java.vm.version");
    }

    public static String getCurrentOSVersion() {
        String name = System.getProperty("os.name");
        return name + ", " + System.getProperty("os.arch") + ", " + System.getProperty("os.version");
    }

    /** Null if there is none. */
    public static <T extends Comparable<T>> T min(Collection<T> values) {
        return values.isEmpty() ? null : Collections.min(values);
    }

    /** Null if there is none. */
    public static <T extends Comparable<T>> T max(Collection<T> values) {
        return values.isEmpty() ? null : Collections.max(values);
    }

    public static int sum(int[] values) {
        return Arrays.stream(values).sum();
    }

    /** To a multiple of {@code step}. */
    public static int roundUp(int value, int step) {
        return value % step == 0 ? value : (value / step + 1) * step;
    }

    public static String[] concat(String[] first, String[] second) {
        String[] both = Arrays.copyOf(first, first.length + second.length);
        System.arraycopy(second, 0, both, first.length, second.length);
        return both;
    }

    public static String join(Collection<String> parts, String separator) {
        return String.join(separator, parts);
    }

    public static String join(String[] parts, String separator) {
        return String.join(separator, parts);
    }

    public static String throwableToString(Throwable failure) {
        StringWriter trace = new StringWriter();
        failure.printStackTrace(new PrintWriter(trace));
        return trace.toString();
    }

    public static <T> Iterable<T> adaptForLoop(Iterator<T> iterator) {
        return () -> iterator;
    }
}
