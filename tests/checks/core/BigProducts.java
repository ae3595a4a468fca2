// BigInteger's products and squares, at odd and even lengths and with carries everywhere.
import static support.Check.*;

import module java.base;

public class BigProducts {
    public static void main(String[] args) {
        Random random = new Random(1);
        int[] lengths = {1, 2, 3, 4, 7, 20, 21, 79, 127, 511, 512, 513, 700};
        for (int first : lengths) {
            BigInteger x = new BigInteger(32 * first, random), ones = BigInteger.ONE.shiftLeft(32 * first).subtract(BigInteger.ONE);
            List<Integer> hashes = new ArrayList<>(List.of(x.pow(2).hashCode(), ones.multiply(ones).hashCode()));
            for (int second : lengths) {
                BigInteger y = new BigInteger(32 * second, random).setBit(0);
                hashes.addAll(List.of(x.multiply(y).hashCode(), y.multiply(ones).hashCode(), x.modPow(BigInteger.valueOf(37), y).hashCode()));
            }
            say(first, hashes);
        }
    }
}
