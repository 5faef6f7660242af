package org.openjdk.jmh.annotations;

import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.concurrent.TimeUnit;

/** The iterations that are scored. -1 leaves an element unset. */
@Inherited
@Target({ElementType.METHOD, ElementType.TYPE})
@Retention(RetentionPolicy.RUNTIME)
public @interface Measurement {
    int BLANK_ITERATIONS = -1;
    int BLANK_TIME = -1;
    int BLANK_BATCHSIZE = -1;

    int iterations() default BLANK_ITERATIONS;

    int time() default BLANK_TIME;

    TimeUnit timeUnit() default TimeUnit.SECONDS;

    int batchSize() default BLANK_BATCHSIZE;
}
