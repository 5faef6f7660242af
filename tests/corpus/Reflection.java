import static support.Check.*;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.TreeSet;

/** Looking at classes and calling into them, often enough for the JDK to generate accessor classes. */
public class Reflection {
    static class Subject<T extends Number> implements Cloneable {
        private static final long LIMIT = 9;
        protected volatile List<T> items;
        private short level;

        Subject() {}
        private Subject(int level) { this.level = (short) (100 / level); }

        private double scale(byte a, long b, float c) throws IllegalStateException { return level * a + b * c; }
        static char first(String... texts) { return texts[0].charAt(0); }
        public String name() { return "subject"; }
    }

    abstract static class Unfinished {}

    static void describe(Class<?> type) {
        show(type.getName(), type.getSimpleName(), type.getCanonicalName(), Modifier.toString(type.getModifiers()),
                type.getSuperclass(), Arrays.toString(type.getInterfaces()), type.getDeclaringClass(),
                type.getEnclosingMethod(), type.getNestHost(), type.getModule().getName());
    }

    static String misuse(int which, Constructor<?> constructor, Method scale) {
        try {
            switch (which) {
                case 0 -> constructor.newInstance(0);
                case 1 -> constructor.newInstance();
                case 2 -> constructor.newInstance(1L);
                case 3 -> scale.invoke("text", (byte) 1, 2, 3);
                case 4 -> scale.invoke(null, (byte) 1, 2, 3);
                case 5 -> Unfinished.class.getDeclaredConstructor().newInstance();
                case 6 -> String.class.getDeclaredField("value").get("text");
                case 7 -> String.class.getDeclaredField("value").setAccessible(true);
                case 8 -> Subject.class.getMethod("scale");
                default -> Class.forName("Absent");
            }
            return "allowed";
        } catch (InvocationTargetException e) {
            return e.getCause().toString();
        } catch (ReflectiveOperationException | RuntimeException e) {
            return kind(e);
        }
    }

    @SuppressWarnings("deprecation")
    public static void main(String[] args) throws Exception {
        class Local {}
        Object anonymous = new Subject<Long>() {
            @Override public String name() { return "anonymous"; }
        };
        for (Class<?> type : new Class<?>[] {Subject.class, Local.class, anonymous.getClass(), int.class,
                Subject[][].class,
                java.util.Map.Entry.class}) {
            describe(type);
        }
        TreeSet<String> members = new TreeSet<>();
        for (Field field : Subject.class.getDeclaredFields()) members.add(field.toGenericString());
        for (Method method : Subject.class.getDeclaredMethods()) members.add(method.toGenericString());
        for (Constructor<?> constructor : Subject.class.getDeclaredConstructors()) members.add(constructor.toString());
        for (String member : members) show(member);
        show(anonymous.getClass().getGenericSuperclass(), Reflection.class.getDeclaredClasses().length);

        Constructor<?> constructor = Subject.class.getDeclaredConstructor(int.class);
        Method scale = Subject.class.getDeclaredMethod("scale", byte.class, long.class, float.class);
        Method first = Subject.class.getDeclaredMethod("first", String[].class);
        Method name = Subject.class.getMethod("name");
        Field level = Subject.class.getDeclaredField("level");
        for (int which = 0; which < 10; which++) show(misuse(which, constructor, scale));
        for (int i = 1; i <= 1500; i++) {
            Object subject = i % 2 == 0 ? constructor.newInstance(i % 50 + 1) : Subject.class.newInstance();
            level.setShort(subject, (short) (level.getInt(subject) - i));
            mix((Double) scale.invoke(subject, (byte) i, i, 'c'));
            mix((Character) first.invoke(null, (Object) new String[] {"text"}));
            mix((String) name.invoke(i % 3 == 0 ? anonymous : subject));
        }
        report("calls");
        for (int which = 0; which < 5; which++) show(misuse(which, constructor, scale));

        Object array = Array.newInstance(long.class, 2);
        Array.set(array, 1, 'a');
        show(Array.getLength(array), Array.get(array, 1), Array.getDouble(array, 1),
                Class.forName("[[Ljava.lang.String;"));
        show(Subject.class.getDeclaredField("LIMIT").get(null));
    }
}
