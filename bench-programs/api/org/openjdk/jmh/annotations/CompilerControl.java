package org.openjdk.jmh.annotations;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.Locale;

/** Tells the JIT how to treat a method, or every method of a class. */
@Target({ElementType.METHOD, ElementType.CONSTRUCTOR, ElementType.TYPE})
@Retention(RetentionPolicy.RUNTIME)
public @interface CompilerControl {
    Mode value();

    /** Each stands for the {@code -XX:CompileCommand} of the same name. */
    enum Mode {
        BREAK,
        PRINT,
        EXCLUDE,
        INLINE,
        DONT_INLINE,
        COMPILE_ONLY;

        public String command() {
            return name().replace("_", "").toLowerCase(Locale.ROOT);
        }
    }
}
