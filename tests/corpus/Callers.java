// modes: int default eager gcstress-eager

import static support.Check.*;

import java.lang.StackWalker.Option;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;

/** Asking the stack walker who is calling. */
public class Callers {
    static final StackWalker WALKER = StackWalker.getInstance(Option.RETAIN_CLASS_REFERENCE);

    static class Asker {
        static Class<?> caller() {
            return WALKER.getCallerClass();
        }
    }

    static List<String> descend(int depth) {
        return depth > 0 ? descend(depth - 1) : WALKER.walk(frames -> frames.map(Object::toString).toList());
    }

    public static void main(String[] args) throws Throwable {
        for (int i = 0; i < HOT; i++) mix(Asker.caller().getName());
        for (int i = 0; i < 20; i++) mix(descend(i * 3).toString());
        report("walks");
        show(descend(1), Asker.class.getDeclaredMethod("caller").invoke(null));
        show(MethodHandles.lookup().findStatic(Asker.class, "caller", MethodType.methodType(Class.class)).invoke());
        WALKER.forEach(frame -> show(frame.getDeclaringClass(), frame.getMethodType(), frame.getByteCodeIndex()));
    }
}
