// jdk: 25
// modes: int default eager gcstress-eager
import static java.lang.StackWalker.Option.DROP_METHOD_INFO;
import static java.lang.StackWalker.Option.RETAIN_CLASS_REFERENCE;
import static java.lang.StackWalker.Option.SHOW_REFLECT_FRAMES;
import static support.Check.show;

import java.util.Map;
import java.util.Set;

/** What JDK 25 reads from fields that the VM fills, where earlier ones called it. */
public class Mirrors {
    private static final class Inner {}

    public static void main(String[] args) throws Exception {
        Runnable lambda = () -> {};
        Class<?>[] classes = {
            Object.class, Class.class, Cloneable.class, Thread.class, Thread.State.class, int.class, void.class,
            int[].class, Object[].class, Map.Entry.class, Map.Entry[][].class, Inner.class, Inner[].class,
            lambda.getClass(),
        };
        for (Class<?> type : classes) {
            show(type.getModifiers(), type.accessFlags(), type.isPrimitive(), type.isInterface(), type.isArray(),
                type.getProtectionDomain().getCodeSource() != null, type.getSigners());
        }
        Mirrors.class.getDeclaredMethod("walk", int.class).invoke(null, 70);
    }

    static void walk(int levels) {
        if (levels > 0) {
            walk(levels - 1);
            return;
        }
        StackWalker classesOnly = StackWalker.getInstance(Set.of(DROP_METHOD_INFO, RETAIN_CLASS_REFERENCE));
        show(classesOnly.getCallerClass(), classesOnly.walk(frames -> frames.map(it -> it.getClassName()).toList()));
        StackWalker.getInstance(Set.of(SHOW_REFLECT_FRAMES, RETAIN_CLASS_REFERENCE), 3).forEach(frame ->
            show(frame.getMethodName(), frame.getDescriptor(), frame.getByteCodeIndex(), frame.isNativeMethod(), frame));
    }
}
