import static support.Check.*;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** New objects that hold one another are removed together, and must be whole again when a late path needs them. */
public class LinkedObjects {
    static class Stage {
        Stage source = this;
        Stage previous;
        Stage next;
        int weight;
        long untouched;

        Stage(Stage previous, int weight) {
            this.previous = previous;
            this.weight = weight;
            if (previous != null) {
                previous.next = this;
                source = previous.source;
            }
        }

        int total() {
            return previous == null ? weight : 3 * previous.total() + weight;
        }
    }

    static Stage kept;

    /** Depends on every link, and on which objects are the same. */
    static long $noinline$shape(Stage start) {
        long shape = 0;
        Stage stage = start.source;
        for (int steps = 0; stage != null && steps < 5; steps++, stage = stage.next) {
            shape = combine(shape, stage.weight + stage.untouched);
            shape = combine(shape, (stage == start ? 1 : 0) + (stage.source == start.source ? 2 : 0));
            shape = combine(shape, stage.next != null && stage.next.previous == stage ? 1 : 0);
        }
        return shape;
    }

    static long chain(int n, boolean isLate) {
        Stage head = new Stage(null, n);
        Stage last = new Stage(new Stage(head, 2), 5);
        long sum = last.total();
        for (Stage stage = last; stage != null; stage = stage.previous) {
            sum += stage.weight++ + stage.untouched;
        }
        return isLate ? sum + $noinline$shape(last) : sum;
    }

    /** Only the last stage has a name in the loop, which changes the first. */
    static long changedInLoop(int n, int late) {
        Stage last = new Stage(new Stage(null, n), 1);
        for (int i = 0; i < n % 7; i++) {
            last.source.weight += i;
            if (i == late) return $noinline$shape(last);
        }
        return last.weight;
    }

    static long linkedOnOnePath(int n, boolean isLate) {
        Stage one = new Stage(null, n);
        Stage other = new Stage(null, -n);
        if (n % 2 == 0) one.next = other;
        if (n % 3 == 0) other.source = one;
        return isLate ? $noinline$shape(one) + $noinline$shape(other) : one.weight;
    }

    static long linkedInLoop(int n, boolean isLate) {
        Stage head = new Stage(null, n);
        for (int i = 0; i < n % 4; i++) new Stage(head, i);
        return isLate ? $noinline$shape(head) : head.weight;
    }

    static long ring(int n, boolean isLate) {
        Stage head = new Stage(null, n);
        new Stage(head, 7).next = head;
        long sum = 0;
        int steps = n % 20;
        for (Stage stage = head; steps-- > 0; stage = stage.next) sum += stage.weight;
        synchronized (head) {
            return isLate ? $noinline$shape(head) + (Thread.holdsLock(head.next.next) ? 1 : 0) : sum;
        }
    }

    /** A field is no longer 0 once it has been written under another name. */
    static long writtenUnseen(int n, Stage other) {
        Stage fresh = new Stage(null, n);
        kept = fresh;
        (n % 2 == 0 ? kept : other).untouched = n;
        long before = fresh.untouched;
        Stage second = new Stage(null, 0);
        for (int i = 0; i < n % 3; i++) before += second.untouched++;
        return before;
    }

    static long streams(List<Integer> numbers, int divisor) {
        try {
            long sum = numbers.stream().filter(it -> it % 3 != 0).mapToInt(it -> 1000 / (it == 7 ? divisor : 1)).sum();
            sum += IntStream.range(0, 5).boxed().flatMap(it -> numbers.stream().limit(it)).reduce(0, Integer::sum);
            return sum + numbers.stream().map(it -> it * 200).collect(Collectors.toList()).hashCode();
        } catch (ArithmeticException e) {
            return -1;
        }
    }

    public static void main(String[] args) {
        List<Integer> numbers = new ArrayList<>(List.of(4, 9, 7, 12, 5));
        Stage other = new Stage(null, 0);
        for (int n = 0; n < 3 * HOT; n++) {
            boolean isLate = n > 2 * HOT && n % 5 == 0;
            mix(chain(n, isLate));
            mix(changedInLoop(n, isLate ? 3 : -1));
            mix(linkedOnOnePath(n, isLate));
            mix(linkedInLoop(n, isLate));
            mix(ring(n, isLate));
            mix(writtenUnseen(n, other));
            if (n % 3 == 0) mix(streams(numbers, isLate ? 0 : 3));
            if (n % HOT == 0) report("so far");
        }
        report("all");
    }
}
