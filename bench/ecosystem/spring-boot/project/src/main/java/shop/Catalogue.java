package shop;

import jakarta.validation.Valid;
import jakarta.validation.constraints.PositiveOrZero;
import org.springframework.http.ProblemDetail;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.MethodArgumentNotValidException;
import org.springframework.web.bind.annotation.*;

import java.math.BigDecimal;
import java.util.List;
import java.util.NoSuchElementException;

@RestController
@Transactional
class Catalogue {
    record Listing(long id, String name, BigDecimal price, int stock, String maker) {
        static Listing of(Product product) {
            return new Listing(product.id, product.name, product.price, product.stock, product.maker.getName());
        }
    }

    record Count(@PositiveOrZero int stock) {}

    private final Products products;

    Catalogue(Products products) { this.products = products; }

    @GetMapping("/products/{id}")
    Listing one(@PathVariable long id) {
        return Listing.of(products.findById(id).orElseThrow());
    }

    @PutMapping("/products/{id}")
    Listing count(@PathVariable long id, @Valid @RequestBody Count count) {
        Product product = products.findById(id).orElseThrow();
        product.stock = count.stock();
        return Listing.of(product);
    }

    @GetMapping("/products")
    List<Listing> byMaker(@RequestParam long maker) {
        return products.findByMakerIdOrderByPriceDesc(maker).stream().map(Listing::of).toList();
    }

    @GetMapping("/worth")
    List<Products.Worth> worth() {
        return products.worthByMaker();
    }

    @ExceptionHandler
    ProblemDetail unknown(NoSuchElementException error) {
        return ProblemDetail.forStatus(404);
    }

    @ExceptionHandler
    ProblemDetail invalid(MethodArgumentNotValidException error) {
        return ProblemDetail.forStatusAndDetail(error.getStatusCode(), error.getFieldError().getDefaultMessage());
    }
}
