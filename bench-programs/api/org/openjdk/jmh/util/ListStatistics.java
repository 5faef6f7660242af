package org.openjdk.jmh.util;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/** Keeps every sample. With too few of them, a figure is NaN. */
public class ListStatistics implements Statistics {
    private final List<Double> samples = new ArrayList<>();

    public ListStatistics() {}

    public ListStatistics(double[] values) {
        Arrays.stream(values).forEach(samples::add);
    }

    public ListStatistics(long[] values) {
        this(Arrays.stream(values).asDoubleStream().toArray());
    }

    public void addValue(double value) {
        samples.add(value);
    }

    @Override
    public long getN() {
        return samples.size();
    }

    @Override
    public double getSum() {
        return samples.stream().reduce(Double::sum).orElse(Double.NaN);
    }

    @Override
    public double getMin() {
        return samples.stream().reduce(Math::min).orElse(Double.NaN);
    }

    @Override
    public double getMax() {
        return samples.stream().reduce(Math::max).orElse(Double.NaN);
    }

    @Override
    public double getMean() {
        return getSum() / getN();
    }

    @Override
    public double getVariance() {
        double mean = getMean();
        double squares = samples.stream().mapToDouble(sample -> (sample - mean) * (sample - mean)).sum();
        return getN() < 2 ? Double.NaN : squares / (getN() - 1);
    }

    @Override
    public double getStandardDeviation() {
        return Math.sqrt(getVariance());
    }

    /** Interpolates between the two samples around the position {@code percent * (n + 1) / 100}. */
    @Override
    public double getPercentile(double percent) {
        if (samples.isEmpty()) {
            return Double.NaN;
        }
        List<Double> sorted = samples.stream().sorted().toList();
        double position = Math.max(1, Math.min(getN(), percent * (getN() + 1) / 100));
        double below = sorted.get((int) Math.floor(position) - 1);
        double above = sorted.get((int) Math.ceil(position) - 1);
        return below + position % 1 * (above - below);
    }

    @Override
    public Iterator<Map.Entry<Double, Long>> getRawData() {
        return samples.stream().map(sample -> Map.entry(sample, 1L)).iterator();
    }
}
