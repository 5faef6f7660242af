package org.openjdk.jmh.util;

/** Student's t distribution, through the angle whose tangent is {@code t / sqrt(freedom)}. */
final class StudentT {
    private static final int BISECTIONS = 60;

    private StudentT() {}

    /** The t for which this share of the distribution lies between -t and t. */
    static double bound(double share, long freedom) {
        double low = 0;
        double high = Math.PI / 2;
        for (int i = 0; i < BISECTIONS; i++) {
            double middle = (low + high) / 2;
            if (shareWithin(middle, freedom) < share) {
                low = middle;
            } else {
                high = middle;
            }
        }
        return Math.sqrt(freedom) * Math.tan(low);
    }

    /** With a whole number of degrees of freedom, it is a finite series in the angle's cosine. */
    private static double shareWithin(double angle, long freedom) {
        boolean isOdd = freedom % 2 == 1;
        double cosine = Math.cos(angle);
        double term = isOdd ? cosine : 1;
        double sum = 0;
        for (long power = isOdd ? 1 : 0; power < freedom - 1; power += 2) {
            sum += term;
            term *= cosine * cosine * (power + 1) / (power + 2);
        }
        double series = Math.sin(angle) * sum;
        return isOdd ? (angle + series) * 2 / Math.PI : series;
    }
}
