import static support.Check.*;

/** Dense and sparse switches, with keys at the ends of the range, and on strings and enums. */
public class Switches {
    enum Suit { CLUBS, DIAMONDS, HEARTS, SPADES }

    static int dense(int key) {
        int result = 0;
        switch (key) {
            case -2: result += 1;
            case -1: result += 2; break;
            case 0: case 1: return 40;
            default: result += 100;
            case 2: result += 4; break;
            case 4: result += 8;
        }
        return result;
    }

    static int sparse(int key) {
        return switch (key) {
            case Integer.MIN_VALUE -> 1;
            case -128, 255 -> 2;
            case 0 -> 3;
            case 0x12345678 -> 4;
            case Integer.MAX_VALUE -> 5;
            default -> 6;
        };
    }

    static int atTheEnds(int key) {
        switch (key) {
            case Integer.MAX_VALUE - 2: return 1;
            case Integer.MAX_VALUE - 1: return 2;
            case Integer.MAX_VALUE: return 3;
        }
        switch (key) {
            case Integer.MIN_VALUE: return 4;
            case Integer.MIN_VALUE + 1: return 5;
            case Integer.MIN_VALUE + 2: return 6;
        }
        switch (key) {
            default: return 7;
        }
    }

    static int text(String key) {
        return switch (key) {
            case "Aa" -> 1;
            case "BB" -> 2; // The same hash as "Aa" and "C#".
            case "" -> 3;
            default -> 4;
        };
    }

    static int colour(Suit suit) {
        return switch (suit) {
            case CLUBS, SPADES -> 1;
            case DIAMONDS -> 2;
            case HEARTS -> 3;
        };
    }

    static int machine(int value) {
        int steps = 0;
        running:
        for (int state = 0; ; steps++) {
            switch (state) {
                case 0: state = value <= 1 ? 3 : 1 + value % 2; continue;
                case 1: value /= 2; break;
                case 2: value -= 1; break;
                default: break running;
            }
            state = 0;
        }
        return steps;
    }

    static void all(int key) {
        mix(dense(key)); mix(sparse(key)); mix(atTheEnds(key)); mix(dense(4)); mix(sparse(255));
    }

    public static void main(String[] args) {
        for (int i = 0; i < HOT; i++) all(0);
        for (int i = 0; i < HOT; i++) all(INTS[i % INTS.length] + i % 5 - 2);
        report("int");
        String[] keys = {"Aa", "BB", "C#", "", "other"};
        for (int i = 0; i < 2 * HOT; i++) mix(text(keys[i < HOT ? 0 : i % keys.length]));
        report("string");
        Suit[] suits = Suit.values();
        for (int i = 0; i < 2 * HOT; i++) mix(colour(suits[i < HOT ? 0 : i % suits.length]));
        report("enum");
        for (int i = 0; i < HOT; i++) mix(machine(i));
        report("state machine");
        try {
            colour(null);
        } catch (NullPointerException e) {
            show(kind(e));
        }
    }
}
