// jdk: 17 to 21
// modes: int default eager gcstress-eager
// flags: -Djava.security.manager=allow

import static support.Check.show;

import java.security.AccessControlContext;
import java.security.AccessController;
import java.security.Permission;
import java.security.PrivilegedAction;
import java.security.ProtectionDomain;
import java.util.PropertyPermission;

/** A security manager's view of the stack. */
@SuppressWarnings("removal")
public class AccessControl {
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

    public static void main(String[] args) {
        AccessControlContext nothing = new AccessControlContext(new ProtectionDomain[] {new ProtectionDomain(null, null)});
        System.setSecurityManager(new SecurityManager());
        for (String property : new String[] {"java.version", "user.home"}) {
            Permission permission = new PropertyPermission(property, "read");
            show(allows(permission, null), allows(permission, nothing), allows(permission, AccessController.getContext()));
        }
    }
}
