// modes: int default eager gcstress-eager

import static support.Check.*;

import java.lang.StackWalker.Option;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.List;

/** Asking the stack walker who is calling. */
public class Callers {
    static final StackWalker WALKER = StackWalker.getInstance(Option.RETAIN_CLASS_REFERENCE);

    static class Asker {
        static Class<?> caller() {
            return WALKER.getCallerClass();
        }
    }

    static class Owner {
        private static int secret() {
            return 7;
        }

        static Class<?> lookupClass() {
            return MethodHandles.lookup().lookupClass();
        }
    }

    /** One compiled `invoke` must tell its callers apart: only the nest may call `secret`. */
    static void askFromCompiledCode() throws ReflectiveOperationException {
        Method secret = Owner.class.getDeclaredMethod("secret"), lookup = MethodHandles.class.getMethod("lookup");
        for (int i = 0; i < HOT; i++) {
            mix(Owner.lookupClass().getName());
            mix(((MethodHandles.Lookup) lookup.invoke(null)).lookupClass().getName());
            mix((Integer) secret.invoke(null) + CallersNeighbour.attempt(secret));
        }
        report("caller-sensitive methods");
    }

    static List<String> descend(int depth) {
        return depth > 0 ? descend(depth - 1) : WALKER.walk(frames -> frames.map(Object::toString).toList());
    }

    /** The outer walk goes on from deep inside an inner one. */
    static String walksInWalks(int depth) {
        if (depth > 0) return walksInWalks(depth - 1);
        return WALKER.walk(outer -> {
            var frames = outer.iterator();
            frames.next();
            return WALKER.walk(inner -> {
                int count = 0;
                while (frames.hasNext()) count += frames.next().getMethodName().length();
                return count + " " + inner.count();
            });
        });
    }

    public static void main(String[] args) throws Throwable {
        for (int depth : new int[] {0, 13, 14, 15, 62, 300}) show(walksInWalks(depth));
        for (int i = 0; i < HOT; i++) mix(Asker.caller().getName());
        for (int i = 0; i < 20; i++) mix(descend(i * 3).toString());
        report("walks");
        askFromCompiledCode();
        show(descend(1), Asker.class.getDeclaredMethod("caller").invoke(null));
        show(MethodHandles.lookup().findStatic(Asker.class, "caller", MethodType.methodType(Class.class)).invoke());
        WALKER.forEach(frame -> show(frame.getDeclaringClass(), frame.getMethodType(), frame.getByteCodeIndex()));
    }
}

class CallersNeighbour {
    static int attempt(Method secret) throws ReflectiveOperationException {
        try {
            return (Integer) secret.invoke(null);
        } catch (IllegalAccessException e) {
            return -100;
        }
    }
}
