package org.openjdk.jmh.results;

import crease.Unsupported;
import java.util.Collection;
import org.openjdk.jmh.util.ListStatistics;
import org.openjdk.jmh.util.Statistics;

/** One metric, from JMH's runner or from a profiler. */
@SuppressWarnings("rawtypes") // As callers spell Result.
public abstract class Result<T extends Result<T>> {
    private static final double CONFIDENCE = 0.999;

    protected final ResultRole role;
    protected final String label;
    protected final Statistics statistics;
    protected final String unit;
    protected final AggregationPolicy policy;

    public Result(ResultRole role, String label, Statistics statistics, String unit, AggregationPolicy policy) {
        this.role = role;
        this.label = label;
        this.statistics = statistics;
        this.unit = unit;
        this.policy = policy;
    }

    protected static Statistics of(double sample) {
        return new ListStatistics(new double[] {sample});
    }

    public ResultRole getRole() { return role; }
    public String getLabel() { return label; }
    public Statistics getStatistics() { return statistics; }
    public final String getScoreUnit() { return unit; }
    public long getSampleCount() { return statistics.getN(); }

    public double getScore() {
        return switch (policy) {
            case AVG -> statistics.getMean();
            case SUM -> statistics.getSum();
            case MAX -> statistics.getMax();
            case MIN -> statistics.getMin();
        };
    }

    public double getScoreError() {
        return policy == AggregationPolicy.AVG ? statistics.getMeanErrorAt(CONFIDENCE) : Double.NaN;
    }

    public double[] getScoreConfidence() {
        double error = policy == AggregationPolicy.AVG ? getScoreError() : 0;
        return new double[] {getScore() - error, getScore() + error};
    }

    // Only JMH's runner has a use for these.
    public String extendedInfo() { throw new Unsupported("Result.extendedInfo"); }
    protected String simpleExtendedInfo() { throw new Unsupported("Result.simpleExtendedInfo"); }
    protected String distributionExtendedInfo() { throw new Unsupported("Result.distributionExtendedInfo"); }
    protected Aggregator<T> getThreadAggregator() { throw new Unsupported("Result.getThreadAggregator"); }
    protected Aggregator<T> getIterationAggregator() { throw new Unsupported("Result.getIterationAggregator"); }
    protected T getZeroResult() { throw new Unsupported("Result.getZeroResult"); }

    protected Collection<? extends Result> getDerivativeResults() {
        throw new Unsupported("Result.getDerivativeResults");
    }
}
