// flags: -XX:-RestrictContended --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
import static support.Check.*;

import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import support.Reloader;

/** Small fields fill the gaps of their superclasses, and contended ones have cache lines to themselves. */
public class FieldLayout {
    static final int LINE = 64;

    static class Wide { long first; }
    static class Odd extends Wide { byte odd; }
    static class Wider extends Odd { long second; }
    static class Filler extends Wider { short filler; }

    /** Stands for the JDK's {@code Contended}, which javac hides. Their descriptors are of one length. */
    @java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME)
    @interface ContendedByDifferentName {
        String value() default "";
    }

    static class Grouped {
        int plain;
        @ContendedByDifferentName int alone;
        @ContendedByDifferentName Object apart;
        @ContendedByDifferentName("pair") int left;
        @ContendedByDifferentName("pair") int right;
    }

    @ContendedByDifferentName
    static class Padded {
        int one, other;
    }

    static long offset(Class<?> type, String field) throws Exception {
        Class<?> unsafe = Class.forName("jdk.internal.misc.Unsafe");
        Method method = unsafe.getMethod("objectFieldOffset", Class.class, String.class);
        return (Long) method.invoke(unsafe.getMethod("getUnsafe").invoke(null), type, field);
    }

    static Class<?> contended(String name) throws Exception {
        String text = new String(Reloader.bytesOf(name), StandardCharsets.ISO_8859_1);
        text = text.replace("FieldLayout$ContendedByDifferentName", "jdk/internal/vm/annotation/Contended");
        return new Reloader(name).define(name, text.getBytes(StandardCharsets.ISO_8859_1));
    }

    static void showDistances(Class<?> type, String... fields) throws Exception {
        for (int i = 0; i < fields.length; i++) {
            show(fields[i], "is far from the header:", offset(type, fields[i]) >= LINE);
            for (int j = 0; j < i; j++) {
                show("  and from", fields[j], Math.abs(offset(type, fields[i]) - offset(type, fields[j])) >= LINE);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        show("gap filled", offset(Filler.class, "filler") < offset(Wider.class, "second"));
        showDistances(contended("FieldLayout$Grouped"), "plain", "alone", "apart", "left", "right");
        showDistances(contended("FieldLayout$Padded"), "one", "other");
        showDistances(Class.forName("java.util.concurrent.atomic.Striped64$Cell"), "value");
    }
}
