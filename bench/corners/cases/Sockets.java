import module java.base;

// sizes: 100 1000

/** Sends that many messages to an echoing thread on loopback, each after the last answer. */
public final class Sockets {
    public static void main(String[] args) throws Exception {
        byte[] message = Inputs.bytes(1, 256);
        ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Socket client = new Socket(server.getInetAddress(), server.getLocalPort());
        Socket served = server.accept();
        Corner.start(0, index -> served.getInputStream().transferTo(served.getOutputStream()));
        Harness.measure(() -> {
            long sum = 0;
            for (int i = 0; i < Corner.SIZE; i++) {
                client.getOutputStream().write(message);
                sum += client.getInputStream().readNBytes(message, 0, message.length);
            }
            return sum;
        }, args);
    }
}
