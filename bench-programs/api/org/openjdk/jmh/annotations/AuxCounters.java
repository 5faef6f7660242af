package org.openjdk.jmh.annotations;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Reports a state's public fields as secondary results. */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
public @interface AuxCounters {
    Type value() default Type.OPERATIONS;

    /** Whether a counter is divided by time. */
    enum Type {
        OPERATIONS,
        EVENTS,
    }
}
