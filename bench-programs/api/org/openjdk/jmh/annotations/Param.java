package org.openjdk.jmh.annotations;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Runs a benchmark once for each value of this field of a state. An enum's default is all its constants. */
@Target(ElementType.FIELD)
@Retention(RetentionPolicy.RUNTIME)
public @interface Param {
    String BLANK_ARGS = "blank_blank_blank_2014";

    String[] value() default BLANK_ARGS;
}
