package shop;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.stream.Collectors;

public record Basket(List<Line> lines) {
    public static final int REVISION = 0;

    public record Line(String article, int count, BigDecimal price) {
        BigDecimal amount() {
            return price.multiply(BigDecimal.valueOf(count));
        }
    }

    public BigDecimal total(int percentOff) {
        BigDecimal sum = lines.stream().map(Line::amount).reduce(BigDecimal.ZERO, BigDecimal::add);
        return sum.multiply(BigDecimal.valueOf(100 - percentOff, 2)).setScale(2, RoundingMode.HALF_EVEN);
    }

    public String receipt() {
        return lines.stream().map(line -> "%d x %s".formatted(line.count(), line.article())).collect(Collectors.joining(", "));
    }
}
