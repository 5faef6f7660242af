// modes: int default eager gcstress-eager
// flags: -Djava.security.manager=allow

import static support.Check.*;

import java.lang.StackWalker.Option;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.security.AccessControlContext;
import java.security.AccessController;
import java.security.Permission;
import java.security.PrivilegedAction;
import java.security.ProtectionDomain;
import java.util.List;
import java.util.PropertyPermission;

/** Whatever asks who is calling: the stack walker, and access control. */
@SuppressWarnings("removal")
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

    static boolean allows(Permission permission, AccessControlContext context) {
        try {
            return AccessController.doPrivileged((PrivilegedAction<Boolean>) () -> {
                AccessController.checkPermission(permission);
                return true;
            }, context);
        } catch (SecurityException e) {
            return false;
        }
    }

    public static void main(String[] args) throws Throwable {
        for (int i = 0; i < HOT; i++) mix(Asker.caller().getName());
        for (int i = 0; i < 20; i++) mix(descend(i * 3).toString());
        report("walks");
        show(descend(1), Asker.class.getDeclaredMethod("caller").invoke(null));
        show(MethodHandles.lookup().findStatic(Asker.class, "caller", MethodType.methodType(Class.class)).invoke());
        WALKER.forEach(frame -> show(frame.getDeclaringClass(), frame.getMethodType(), frame.getByteCodeIndex()));

        AccessControlContext nothing = new AccessControlContext(new ProtectionDomain[] {new ProtectionDomain(null, null)});
        System.setSecurityManager(new SecurityManager());
        for (String property : new String[] {"java.version", "user.home"}) {
            Permission permission = new PropertyPermission(property, "read");
            show(allows(permission, null), allows(permission, nothing), allows(permission, AccessController.getContext()));
        }
    }
}
