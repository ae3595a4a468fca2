package shop;

import java.time.DayOfWeek;
import java.time.LocalDate;

public final class Prices {
    public int cents(String item) {
        return switch (item) {
            case "fig" -> 40;
            case "quince" -> 90;
            default -> throw new IllegalArgumentException(item);
        };
    }

    public static int discountPercent() {
        return LocalDate.now().getDayOfWeek() == DayOfWeek.MONDAY ? 10 : 0;
    }
}
