// jdk: 21
// flags: --add-opens java.base/jdk.internal.vm=ALL-UNNAMED
// gcstress: 20000
import static support.Check.*;

import java.lang.ref.WeakReference;
import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;

/** The JDK's internal continuations, used directly: nesting, what pins them, and collecting them. */
public class Continuations {
    static final Class<?> CONTINUATION = load("Continuation"), SCOPE = load("ContinuationScope");
    static Object outerScope, innerScope;

    public static void main(String[] args) throws Exception {
        outerScope = SCOPE.getConstructor(String.class).newInstance("outer");
        innerScope = SCOPE.getConstructor(String.class).newInstance("inner");
        generator();
        nested();
        throwing();
        pinning();
        unreachable();
    }

    static Class<?> load(String name) {
        try {
            return Class.forName("jdk.internal.vm." + name);
        } catch (ClassNotFoundException e) {
            throw new AssertionError(e);
        }
    }

    static Object create(Object scope, Runnable body) {
        try {
            return CONTINUATION.getConstructor(SCOPE, Runnable.class).newInstance(scope, body);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    /** Calls a method that takes a scope or nothing. */
    static Object call(Object continuation, String name, Object... scope) {
        try {
            return (scope.length == 0 ? CONTINUATION.getMethod(name) : CONTINUATION.getMethod(name, SCOPE)).invoke(continuation, scope);
        } catch (InvocationTargetException e) {
            throw (RuntimeException) e.getCause();
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static void yieldTo(Object scope) {
        call(null, "yield", scope);
    }

    static Object ownFrames(StackTraceElement[] trace) {
        return Arrays.stream(trace).filter(frame -> frame.getClassName().contains("Continuation")).map(StackTraceElement::getMethodName).toList();
    }

    static void generator() throws Exception {
        long[] next = {0};
        Object squares = create(outerScope, () -> {
            for (long i = 0; i < 500; i++) {
                next[0] = i * i;
                yieldTo(outerScope);
            }
        });
        for (int turn = 0; !(Boolean) call(squares, "isDone"); turn++) {
            if (turn % 100 == 7) {
                Thread other = new Thread(() -> call(squares, "run"));
                other.start();
                other.join();
            } else {
                call(squares, "run");
            }
            mix(next[0]);
        }
        report("squares");
    }

    static void nested() {
        Object outer = create(outerScope, () -> {
            Object inner = create(innerScope, () -> {
                yieldTo(innerScope);
                show("inside", ownFrames(new Throwable().getStackTrace()));
                yieldTo(outerScope);
                show("inner ends");
            });
            call(inner, "run");
            show("inner yielded", ownFrames((StackTraceElement[]) call(inner, "getStackTrace")));
            call(inner, "run");
            show("outer ends");
        });
        call(outer, "run");
        System.gc();
        show("both yielded", ownFrames((StackTraceElement[]) call(outer, "getStackTrace")));
        call(outer, "run");
        show(call(outer, "isDone"));
    }

    static void throwing() {
        Object failing = create(outerScope, () -> {
            yieldTo(outerScope);
            throw new ArithmeticException("after a yield");
        });
        call(failing, "run");
        try {
            call(failing, "run");
        } catch (ArithmeticException e) {
            show(e, call(failing, "isDone"));
        }
    }

    static void tryToYield(String where) {
        try {
            yieldTo(outerScope);
            show(where, "yielded");
        } catch (IllegalStateException e) {
            show(where, e.getMessage());
        }
    }

    static class Initialised {
        static {
            show("is pinned", call(null, "isPinned", outerScope));
            tryToYield("in an initialiser");
        }
    }

    static void pinning() {
        Object pinned = create(outerScope, () -> {
            new Initialised();
            call(null, "pin");
            tryToYield("in a critical section");
            call(null, "unpin");
            StackWalker.getInstance().walk(frames -> {
                tryToYield("in a walk");
                return null;
            });
            synchronized (outerScope) {
                if (Runtime.version().feature() == 21) tryToYield("in a monitor");
            }
            tryToYield("afterwards");
        });
        while (!(Boolean) call(pinned, "isDone")) call(pinned, "run");
    }

    static WeakReference<Object> watched;

    static void unreachable() {
        Object[] holder = {create(outerScope, () -> {
            Object local = new Object();
            watched = new WeakReference<>(local);
            yieldTo(outerScope);
            show(local);
        })};
        call(holder[0], "run");
        System.gc();
        show("kept", watched.get() != null);
        holder[0] = null;
        System.gc();
        show("kept", watched.get() != null);
    }
}
