package shop;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.beans.factory.InitializingBean;

import java.math.BigDecimal;
import java.util.List;
import java.util.stream.IntStream;

/** A catalogue behind a JSON interface. It keeps a fixed number of rows, so its memory has no reason to grow. */
@SpringBootApplication
public class Shop {
    public static void main(String[] arguments) {
        SpringApplication.run(Shop.class, arguments);
    }

    /** Runs before the port opens, so that the first answer is already the right one. */
    @Bean
    InitializingBean stock(Makers makers, Products products) {
        return () -> {
            List<Maker> all = makers.saveAll(IntStream.range(0, 10).mapToObj(i -> new Maker("maker " + i)).toList());
            products.saveAll(IntStream.range(0, 100)
                .mapToObj(i -> new Product("product " + i, BigDecimal.valueOf(199 + i * 37 % 5000, 2), all.get(i % 10)))
                .toList());
        };
    }
}
