import module java.base;

// sizes: 2 20

/** Does that many times the public-key work of a TLS handshake: a key agreement, a signature and its check. */
public final class Handshakes {
    public static void main(String[] args) throws Exception {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("X25519");
        KeyPairGenerator curves = KeyPairGenerator.getInstance("EC");
        curves.initialize(256);
        KeyPair identity = curves.generateKeyPair();
        Harness.measure(() -> {
            long sum = 0;
            for (int i = 0; i < Corner.SIZE; i++) {
                KeyAgreement agreement = KeyAgreement.getInstance("X25519");
                agreement.init(generator.generateKeyPair().getPrivate());
                agreement.doPhase(generator.generateKeyPair().getPublic(), true);
                byte[] secret = agreement.generateSecret();
                var signature = java.security.Signature.getInstance("SHA256withECDSA");
                signature.initSign(identity.getPrivate());
                signature.update(secret);
                byte[] signed = signature.sign();
                signature.initVerify(identity.getPublic());
                signature.update(secret);
                sum += signature.verify(signed) ? 1 : 0;
            }
            return sum;
        }, args);
    }
}
