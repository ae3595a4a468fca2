import java.util.*;
import java.util.stream.*;

/** Uses, once each, the parts of the library that nearly every program does. */
public class Everyday {
    record Item(String name, int price) {}

    public static void main(String[] arguments) {
        List<Item> items = IntStream.range(0, 20).mapToObj(number -> new Item("item" + number, number)).toList();
        Map<Boolean, List<Item>> byParity = items.stream()
                .sorted(Comparator.comparing(Item::name))
                .collect(Collectors.groupingBy(item -> item.price() % 2 == 0));
        double mean = items.stream().mapToInt(Item::price).average().orElseThrow();
        System.out.println(String.format("%s, of %d that cost %.2f", byParity.get(true), items.size(), mean));
    }
}
