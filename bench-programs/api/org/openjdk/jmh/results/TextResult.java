package org.openjdk.jmh.results;

/** A profiler's report in words. */
public class TextResult extends Result<TextResult> {
    private final String text;

    public TextResult(String text, String label) {
        super(ResultRole.SECONDARY, label, of(Double.NaN), "---", AggregationPolicy.AVG);
        this.text = text;
    }

    @Override
    public String extendedInfo() {
        return text;
    }
}
