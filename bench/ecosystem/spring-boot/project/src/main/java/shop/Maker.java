package shop;

import jakarta.persistence.*;

@Entity
public class Maker {
    @Id @GeneratedValue Long id;
    private String name;

    protected Maker() {}

    Maker(String name) { this.name = name; }

    public String getName() { return name; }
}
