// Ciphers, digests, big numbers and searches in wide strings, run hot on awkward lengths, offsets and pieces.
// options: -Xbatch
import static support.Check.*;

import module java.base;

public class CiphersAndDigests {
    static final SplittableRandom random = new SplittableRandom(3);

    static byte[] noise(int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }

    static int inPieces(Cipher cipher, byte[] in, byte[] out) throws Exception {
        int cut = random.nextInt(in.length + 1), written = cipher.update(in, 0, cut, out, 3);
        return written + cipher.doFinal(in, cut, in.length - cut, out, 3 + written);
    }

    static void cipher(String name, int keyLength, Function<byte[], AlgorithmParameterSpec> parameters, int nonceLength) throws Exception {
        long hash = 0;
        for (int round = 0; round < 1500; round++) {
            byte[] plain = noise(round % 1201), nonce = noise(nonceLength), sealed = new byte[1250], opened = new byte[1250];
            // Sums carry as far as they can.
            if (round % 13 == 0) Arrays.fill(plain, (byte) -1);
            // The counter carries through all its bytes.
            if (round % 7 == 0 && nonceLength == 16) Arrays.fill(nonce, round % 2 * 8, 16, (byte) -1);
            if (round % 21 == 0 && nonceLength == 16) nonce[15] -= round % 40;
            var key = new SecretKeySpec(noise(keyLength), name.split("[/-]")[0]);
            Cipher sealer = Cipher.getInstance(name), opener = Cipher.getInstance(name);
            sealer.init(Cipher.ENCRYPT_MODE, key, parameters.apply(nonce));
            opener.init(Cipher.DECRYPT_MODE, key, parameters.apply(nonce));
            int length = inPieces(opener, Arrays.copyOfRange(sealed, 3, 3 + inPieces(sealer, plain, sealed)), opened);
            require(Arrays.equals(plain, 0, plain.length, opened, 3, 3 + length), name + " decrypts what it encrypted");
            hash = hash * 31 + Arrays.hashCode(sealed);
        }
        say(name, keyLength, hash);
    }

    static String text(int length, String letters) {
        var text = new StringBuilder();
        while (text.length() < length) text.append(letters.charAt(random.nextInt(letters.length())));
        return text.toString();
    }

    public static void main(String[] args) throws Exception {
        for (int keyLength = 16; keyLength <= 32; keyLength += 8) {
            cipher("AES/ECB/PKCS5Padding", keyLength, _ -> null, 0);
            cipher("AES/CBC/PKCS5Padding", keyLength, IvParameterSpec::new, 16);
            cipher("AES/CTR/NoPadding", keyLength, IvParameterSpec::new, 16);
            cipher("AES/GCM/NoPadding", keyLength, nonce -> new GCMParameterSpec(128, nonce), 12);
        }
        cipher("DESede/CTR/NoPadding", 24, IvParameterSpec::new, 8);
        cipher("ChaCha20-Poly1305", 32, IvParameterSpec::new, 12);
        for (String name : List.of("MD5", "SHA-1", "SHA-224", "SHA-256", "SHA-384", "SHA-512", "SHA-512/256", "SHA3-256")) {
            MessageDigest digest = MessageDigest.getInstance(name);
            for (int round = 0; round < 1500; round++) digest.update(noise(round + 5), round % 5, round);
            say(name, HexFormat.of().formatHex(digest.digest()));
        }
        long big = 0, found = 0;
        for (int round = 1; round < 3000; round++) {
            BigInteger x = new BigInteger(1, noise(1 + round % 300)), y = new BigInteger(1, noise(round % 50 == 0 ? 5000 : 1 + round % 67));
            big = big * 31 + x.multiply(y).hashCode() + x.pow(2).hashCode() + (round % 10 == 1 ? y.modPow(y, x.setBit(0)).hashCode() : 0);
            BigInteger whole = x.multiply(y).shiftLeft(round % 200), near = whole.add(BigInteger.valueOf(round % 3 - 1));
            big = big * 31 + Objects.hash(whole.gcd(y.shiftLeft(round % 70).multiply(new BigInteger(1, noise(round % 9)))), x.gcd(new BigInteger(1, noise(1 + round % 300))), x.gcd(x));
            if (y.signum() != 0) big = big * 31 + Arrays.hashCode(near.divideAndRemainder(y)) + x.mod(y).hashCode() + near.negate().divide(y).hashCode();
            big = big * 31 + new BigDecimal(x, 20).divide(new BigDecimal(y.setBit(70)), MathContext.DECIMAL128).toString().hashCode() + x.toString().hashCode();
            if (round % 10 == 0) big = big * 31 + x.sqrt().hashCode() + (x.gcd(y.setBit(1)).bitLength() == 1 ? x.modInverse(y.setBit(1)).hashCode() : 0);
            String wide = text(round % 90, "ab\u0161\u6161") + "\u0161", part = text(1 + round % 3, round % 2 == 0 ? "ab" : "a\u0161");
            found = found * 31 + wide.indexOf(part, round % 9) + 100 * wide.indexOf(part.charAt(0), round % 5) + 10000 * wide.compareTo(wide.substring(0, round % wide.length()) + "\u6161");
        }
        say(big, found);
    }
}
