package org.openjdk.jmh.annotations;

import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.concurrent.TimeUnit;

/** The iterations that run before measuring starts. -1 leaves an element unset. */
@Inherited
@Target({ElementType.METHOD, ElementType.TYPE})
@Retention(RetentionPolicy.RUNTIME)
public @interface Warmup {
    int iterations() default -1;

    int time() default -1;

    TimeUnit timeUnit() default TimeUnit.SECONDS;

    int batchSize() default -1;
}
