package shop;

import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.Query;

import java.math.BigDecimal;
import java.util.List;

interface Products extends JpaRepository<Product, Long> {
    record Worth(String maker, long products, BigDecimal prices) {}

    List<Product> findByMakerIdOrderByPriceDesc(long maker);

    @Query("select m.name, count(p), sum(p.price) from Product p join p.maker m group by m.name order by m.name")
    List<Worth> worthByMaker();
}
