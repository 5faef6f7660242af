package org.openjdk.jmh.results;

/** Where a metric is reported. */
public enum ResultRole {
    PRIMARY,
    SECONDARY,
    SECONDARY_DERIVATIVE,
    OMITTED;

    public boolean isPrimary() {
        return this == PRIMARY;
    }

    public boolean isSecondary() {
        return this == SECONDARY || isDerivative();
    }

    public boolean isDerivative() {
        return this == SECONDARY_DERIVATIVE;
    }
}
