import static support.Check.*;

import java.util.Comparator;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Stream pipelines: deep chains of small virtual calls in the library. */
public class Streams {
    public static void main(String[] args) {
        show(IntStream.range(0, 3 * HOT).filter(i -> i % 3 == 1).mapToLong(i -> (long) i * i).sum());
        List<String> words = IntStream.range(0, HOT).mapToObj(i -> Integer.toString(i * 31 % 1009, 7)).toList();
        show(words.stream().collect(Collectors.groupingBy(String::length, TreeMap::new, Collectors.counting())));
        show(words.stream().distinct().sorted(Comparator.reverseOrder()).limit(5).collect(Collectors.joining(",")));
        show(Stream.iterate(1, i -> i * 3).flatMap(i -> Stream.of(i, -i)).filter(i -> i < -1000).findFirst());
        show(IntStream.range(0, 3 * HOT).parallel().map(Integer::bitCount).sum());
    }
}
