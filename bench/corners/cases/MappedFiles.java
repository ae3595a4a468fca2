import module java.base;

// sizes: 20 200

/** Maps a file that many times in a shared arena, and reads it both so and through its channel. */
public final class MappedFiles {
    public static void main(String[] args) throws Exception {
        Path file = Files.write(Corner.scratchFile("data"), Inputs.bytes(1, 65_536));
        ByteBuffer buffer = ByteBuffer.allocate(65_536);
        Harness.measure(Corner.repeated(Corner.SIZE, () -> {
            try (FileChannel channel = FileChannel.open(file); Arena arena = Arena.ofShared()) {
                MemorySegment mapped = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size(), arena);
                return channel.read(buffer.clear()) + mapped.mismatch(MemorySegment.ofArray(buffer.array()));
            }
        }), args);
    }
}
