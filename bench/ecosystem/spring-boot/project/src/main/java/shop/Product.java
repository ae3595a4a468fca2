package shop;

import jakarta.persistence.*;

import java.math.BigDecimal;

@Entity
public class Product {
    @Id @GeneratedValue Long id;
    String name;
    BigDecimal price;
    int stock;
    @ManyToOne(fetch = FetchType.LAZY) Maker maker;

    protected Product() {}

    Product(String name, BigDecimal price, Maker maker) {
        this.name = name;
        this.price = price;
        this.maker = maker;
    }
}
