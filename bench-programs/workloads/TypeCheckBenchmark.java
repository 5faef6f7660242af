/**
 * The cost of a cast and of {@code instanceof}, by the distance between the object's class and the class tested for.
 * Follows ART's type-check benchmark.
 */
public class TypeCheckBenchmark {
    public static class Level1 {}
    public static class Level2 extends Level1 {}
    public static class Level3 extends Level2 {}
    public static class Level4 extends Level3 {}
    public static class Level5 extends Level4 {}
    public static class Level6 extends Level5 {}
    public static class Level7 extends Level6 {}
    public static class Level8 extends Level7 {}
    public static class Level9 extends Level8 {}

    Object[] level1 = instancesOf(Level1.class);
    Object[] level2 = instancesOf(Level2.class);
    Object[] level3 = instancesOf(Level3.class);
    Object[] level9 = instancesOf(Level9.class);
    int result;

    public void timeCheckCastLevel1ToLevel1(int count) {
        Object[] objects = level1;
        for (int i = 0; i < count; i++) {
            Level1 dropped = (Level1) objects[i & 1023];
        }
    }

    public void timeCheckCastLevel2ToLevel1(int count) {
        Object[] objects = level2;
        for (int i = 0; i < count; i++) {
            Level1 dropped = (Level1) objects[i & 1023];
        }
    }

    public void timeCheckCastLevel3ToLevel1(int count) {
        Object[] objects = level3;
        for (int i = 0; i < count; i++) {
            Level1 dropped = (Level1) objects[i & 1023];
        }
    }

    public void timeCheckCastLevel9ToLevel1(int count) {
        Object[] objects = level9;
        for (int i = 0; i < count; i++) {
            Level1 dropped = (Level1) objects[i & 1023];
        }
    }

    public void timeCheckCastLevel9ToLevel2(int count) {
        Object[] objects = level9;
        for (int i = 0; i < count; i++) {
            Level2 dropped = (Level2) objects[i & 1023];
        }
    }

    public void timeInstanceOfLevel1ToLevel1(int count) {
        Object[] objects = level1;
        int matches = 0;
        for (int i = 0; i < count; i++) {
            if (objects[i & 1023] instanceof Level1) {
                matches++;
            }
        }
        result = matches;
    }

    public void timeInstanceOfLevel2ToLevel1(int count) {
        Object[] objects = level2;
        int matches = 0;
        for (int i = 0; i < count; i++) {
            if (objects[i & 1023] instanceof Level1) {
                matches++;
            }
        }
        result = matches;
    }

    public void timeInstanceOfLevel3ToLevel1(int count) {
        Object[] objects = level3;
        int matches = 0;
        for (int i = 0; i < count; i++) {
            if (objects[i & 1023] instanceof Level1) {
                matches++;
            }
        }
        result = matches;
    }

    public void timeInstanceOfLevel9ToLevel1(int count) {
        Object[] objects = level9;
        int matches = 0;
        for (int i = 0; i < count; i++) {
            if (objects[i & 1023] instanceof Level1) {
                matches++;
            }
        }
        result = matches;
    }

    public void timeInstanceOfLevel9ToLevel2(int count) {
        Object[] objects = level9;
        int matches = 0;
        for (int i = 0; i < count; i++) {
            if (objects[i & 1023] instanceof Level2) {
                matches++;
            }
        }
        result = matches;
    }

    @SuppressWarnings("deprecation")
    private static Object[] instancesOf(Class<?> type) {
        Object[] objects = new Object[1024];
        try {
            for (int i = 0; i < objects.length; i++) {
                objects[i] = type.newInstance();
            }
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
        return objects;
    }
}
