package org.openjdk.jmh.util;

import crease.Unsupported;
import java.util.Iterator;
import java.util.Map;

/** A summary of some samples. Comparing two is not supported, nor are histograms. */
public interface Statistics extends Comparable<Statistics> {
    long getN();

    double getSum();

    double getMin();

    double getMax();

    double getMean();

    double getVariance();

    double getStandardDeviation();

    double getPercentile(double percent);

    Iterator<Map.Entry<Double, Long>> getRawData();

    /** Half the width of the mean's confidence interval. As in JMH, it takes three samples. */
    default double getMeanErrorAt(double confidence) {
        if (getN() < 3) {
            return Double.NaN;
        }
        return StudentT.bound(confidence, getN() - 1) * getStandardDeviation() / Math.sqrt(getN());
    }

    default double[] getConfidenceIntervalAt(double confidence) {
        double error = getMeanErrorAt(confidence);
        return new double[] {getMean() - error, getMean() + error};
    }

    default boolean isDifferent(Statistics other, double confidence) { throw refusal("isDifferent"); }
    default int compareTo(Statistics other, double confidence) { throw refusal("compareTo"); }
    default int[] getHistogram(double[] levels) { throw refusal("getHistogram"); }

    @Override
    default int compareTo(Statistics other) { throw refusal("compareTo"); }

    private static RuntimeException refusal(String method) {
        return new Unsupported("Statistics." + method);
    }
}
