import net.sourceforge.plantuml.FileFormat;
import net.sourceforge.plantuml.FileFormatOption;
import net.sourceforge.plantuml.SourceStringReader;

void main(String[] arguments) throws IOException {
    for (FileFormat format : List.of(FileFormat.PNG, FileFormat.EPS)) {
        try (var out = new FileOutputStream("calls" + format.getFileSuffix())) {
            // The metadata names the VM.
            var withoutMetadata = new FileFormatOption(format, false);
            new SourceStringReader(Files.readString(Path.of(arguments[0]))).outputImage(out, withoutMetadata);
        }
    }
}
