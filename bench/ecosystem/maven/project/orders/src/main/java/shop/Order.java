package shop;

import java.util.List;

public record Order(List<String> items) {
    public int total(Prices prices) {
        int sum = 0;
        for (String item : items) sum += prices.cents(item);
        return sum;
    }

    public int toPay() {
        return items.isEmpty() ? 0 : total(new Prices()) * (100 - Prices.discountPercent()) / 100;
    }
}
