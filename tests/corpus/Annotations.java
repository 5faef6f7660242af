import static support.Check.*;

import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.function.LongBinaryOperator;

/** Annotations, which the JDK parses from the raw bytes and the pool, and the proxies that implement them. */
public class Annotations {
    @Inherited
    @Retention(RetentionPolicy.RUNTIME)
    @interface Note {
        int number() default 7;
        long big() default 1L << 40;
        float ratio() default 0.5f;
        double[] weights() default {};
        String text() default "none";
        Class<?> type() default void.class;
        ElementType place() default ElementType.FIELD;
        Tag tag() default @Tag("default");
    }

    @Retention(RetentionPolicy.RUNTIME)
    @Target({ElementType.TYPE_USE, ElementType.PARAMETER})
    @interface Tag {
        String value();
    }

    @interface Invisible {}

    @Invisible
    @Note(number = -1, weights = {1.5, Double.NaN}, type = int[].class, tag = @Tag("inner"))
    static class Marked {
        @Note(text = "field") int field;

        @Note(place = ElementType.METHOD) @Tag("result") String method(int plain, @Tag("parameter") long tagged) {
            return null;
        }
    }

    static class Heir extends Marked {}

    static void describe(Note note) {
        show(note.number(), note.big(), note.ratio(), Arrays.toString(note.weights()), note.text(), note.type(),
                note.place(), note.tag().value());
    }

    public static void main(String[] args) throws Exception {
        Method method = Marked.class.getDeclaredMethod("method", int.class, long.class);
        describe(Heir.class.getAnnotation(Note.class));
        describe(Marked.class.getDeclaredField("field").getAnnotation(Note.class));
        describe(method.getAnnotation(Note.class));
        show(Marked.class.getAnnotations().length, Heir.class.getDeclaredAnnotations().length,
                Note.class.isAnnotation());
        show(method.getParameterAnnotations()[0].length, ((Tag) method.getParameterAnnotations()[1][0]).value());
        show(method.getAnnotatedReturnType().getAnnotation(Tag.class).value(),
                Note.class.getMethod("big").getDefaultValue());

        LongBinaryOperator proxy = (LongBinaryOperator) Proxy.newProxyInstance(Annotations.class.getClassLoader(),
                new Class<?>[] {LongBinaryOperator.class},
                        (self, called, values) -> (Long) values[0] - (Long) values[1]);
        for (int i = 0; i < HOT; i++) mix(proxy.applyAsLong(1L << 40, i));
        report("proxy");
    }
}
