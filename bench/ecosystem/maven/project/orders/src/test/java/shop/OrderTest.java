package shop;

import static org.junit.jupiter.api.Assertions.*;
import static org.mockito.Mockito.*;

import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.mockito.Mock;
import org.mockito.junit.jupiter.MockitoExtension;

@ExtendWith(MockitoExtension.class)
class OrderTest {
    static final Order ORDER = new Order(List.of("fig", "quince"));

    /** The mocks must take effect in code that was compiled before them. */
    @BeforeAll
    static void makeHot() {
        for (int i = 0; i < 200_000; i++) assertEquals(130, ORDER.total(new Prices()));
    }

    @Test
    void mocksAFinalClass(@Mock Prices prices) {
        when(prices.cents(anyString())).thenReturn(1, 2);
        assertEquals(3, ORDER.total(prices));
        verify(prices).cents("quince");
    }

    @Test
    void mocksAConstructorAndAStaticMethod() {
        try (var _ = mockConstruction(Prices.class, (made, _) -> when(made.cents(any())).thenReturn(100));
             var statics = mockStatic(Prices.class)) {
            statics.when(Prices::discountPercent).thenReturn(25);
            assertEquals(150, ORDER.toPay());
        }
    }

    @Test
    void spiesOnARecord() {
        Order spy = spy(ORDER);
        doReturn(List.of()).when(spy).items();
        assertEquals(List.of(), spy.items());
        assertEquals(130, spy.total(new Prices()));
    }

    @Test
    void leavesRealObjectsAlone() {
        assertThrows(IllegalArgumentException.class, () -> new Prices().cents("medlar"));
    }
}
