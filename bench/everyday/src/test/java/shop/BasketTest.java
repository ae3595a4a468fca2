package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.math.BigDecimal;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BasketTest {
    private final Basket basket = new Basket(List.of(
            new Basket.Line("carafe", 1, new BigDecimal("19.90")), new Basket.Line("glass", 6, new BigDecimal("3.35"))));

    @ParameterizedTest
    @CsvSource({"0, 40.00", "10, 36.00", "33, 26.80", "100, 0.00"})
    void takesOffDiscounts(int percent, BigDecimal expected) {
        assertEquals(expected, basket.total(percent));
    }

    @Test
    void listsEachLine() {
        assertEquals("1 x carafe, 6 x glass", basket.receipt());
    }
}
