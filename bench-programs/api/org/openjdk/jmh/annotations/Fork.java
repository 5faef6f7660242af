package org.openjdk.jmh.annotations;

import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** How many processes run a benchmark, and their JVM arguments. */
@Inherited
@Target({ElementType.METHOD, ElementType.TYPE})
@Retention(RetentionPolicy.RUNTIME)
public @interface Fork {
    int BLANK_FORKS = -1;
    String BLANK_ARGS = "blank_blank_blank_2014";

    int value() default BLANK_FORKS;

    int warmups() default BLANK_FORKS;

    String jvm() default BLANK_ARGS;

    String[] jvmArgs() default BLANK_ARGS;

    String[] jvmArgsPrepend() default BLANK_ARGS;

    String[] jvmArgsAppend() default BLANK_ARGS;
}
