package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.mockito.Mockito.*;

import java.time.LocalDate;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PricesTest {
    @ParameterizedTest
    @CsvSource({"2024-01-01, 10", "2024-01-02, 0"})
    void mocksAStaticMethodOfTheJdk(LocalDate today, int percent) {
        try (var dates = mockStatic(LocalDate.class, CALLS_REAL_METHODS)) {
            dates.when(LocalDate::now).thenReturn(today);
            assertEquals(percent, Prices.discountPercent());
        }
    }
}
