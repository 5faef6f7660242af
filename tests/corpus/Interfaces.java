import static support.Check.*;

/** Interface calls, and the choice among default methods. */
public class Interfaces {
    interface Top {
        int NUMBER = Integer.parseInt("7");

        default int pick() { return helper(); }
        private int helper() { return 1; }
        static int twice(Top top) { return 2 * top.pick(); }
        @Override boolean equals(Object other);
    }

    interface Left extends Top {
        @Override default int pick() { return 2; }
    }

    interface Right extends Top {}

    interface Other {
        default int pick() { return 3; }
    }

    interface Again extends Left {
        @Override int pick();
    }

    static class Plain implements Top {}

    static class Diamond implements Right, Left {}

    static class Later extends Plain implements Left {}

    static class Both implements Left, Other {
        @Override public int pick() { return Left.super.pick() * 10 + Other.super.pick(); }
    }

    static class Unrelated {
        public int pick() { return 5; }
    }

    static class ClassWins extends Unrelated implements Left {}

    abstract static class Undeclared implements Again {
        int viaClass() { return pick() + NUMBER; }
    }

    static class Declared extends Undeclared {
        @Override public int pick() { return 6; }
    }

    static class SuperDefault extends Diamond {
        @Override public int pick() { return super.pick() + 70; }
    }

    static class Version implements Comparable<Version> {
        @Override public int compareTo(Version other) { return 8; }
    }

    static int compare(Comparable<Object> left, Object right) {
        return left.compareTo(right);
    }

    @SuppressWarnings("unchecked")
    public static void main(String[] args) {
        Top[] tops = {
            new Plain(), new Diamond(), new Later(), new Both(), new ClassWins(), new Declared(), new SuperDefault(),
        };
        for (int kinds = 1; kinds <= tops.length; kinds++) {
            for (int i = 0; i < HOT; i++) mix(Top.twice(tops[i % kinds]) + (tops[i % kinds].equals(tops[0]) ? 100 : 0));
            show(kind(tops[kinds - 1]), tops[kinds - 1].pick());
        }
        report("through the interface");
        Undeclared undeclared = new Declared();
        Plain[] plains = {new Plain(), new Later()};
        for (int i = 0; i < HOT; i++) mix(undeclared.viaClass() + plains[i % 2].pick() + ((Other) tops[3]).pick());
        report("through a class");

        Object[] values = {new Version(), "text", 4, 5L, 'c', Thread.State.NEW};
        for (int i = 0; i < HOT; i++) mix(compare((Comparable<Object>) values[i % 6], values[i % 6]));
        report("bridges");
        try {
            compare((Comparable<Object>) values[0], "text");
        } catch (ClassCastException e) {
            show(kind(e));
        }
    }
}
