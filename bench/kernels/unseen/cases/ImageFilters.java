import java.util.Arrays;

/** A photo pipeline on packed RGB pixels: resizing, sharpening, equalizing and dithering. */
public final class ImageFilters implements Harness.Case {
    private record Image(int width, int height, int[] pixels) {
        Image(int width, int height) {
            this(width, height, new int[width * height]);
        }

        /** Beyond the border, the nearest pixel. */
        int get(int x, int y) {
            return pixels[Math.clamp(y, 0, height - 1) * width + Math.clamp(x, 0, width - 1)];
        }

        void set(int x, int y, int pixel) {
            pixels[y * width + x] = pixel;
        }
    }

    private static final float[][] SHARPEN = {{-0.1f, -0.4f, -0.1f}, {-0.4f, 3, -0.4f}, {-0.1f, -0.4f, -0.1f}};

    private final Image photo = new Image(960, 720);

    ImageFilters() {
        int[] grain = Inputs.ints(181, photo.pixels().length, 24);
        for (int i = 0; i < grain.length; i++) {
            int x = i % photo.width(), y = i / photo.width();
            photo.set(x, y, rgb(x / 5 + grain[i], (x * x + y * y) / 900 % 200 + grain[i], (x / 40 + y / 40) % 2 * 160));
        }
    }

    private static int rgb(int red, int green, int blue) {
        return Math.clamp(red, 0, 255) << 16 | Math.clamp(green, 0, 255) << 8 | Math.clamp(blue, 0, 255);
    }

    private static int blend(int a, int b, float share) {
        int result = 0;
        for (int shift = 0; shift < 24; shift += 8) {
            result |= Math.round((a >> shift & 255) * (1 - share) + (b >> shift & 255) * share) << shift;
        }
        return result;
    }

    private static Image resize(Image source, int width, int height) {
        Image result = new Image(width, height);
        for (int y = 0; y < height; y++) {
            for (int x = 0; x < width; x++) {
                float exactX = x * (float) source.width() / width, exactY = y * (float) source.height() / height;
                int left = (int) exactX, top = (int) exactY;
                int upper = blend(source.get(left, top), source.get(left + 1, top), exactX - left);
                int lower = blend(source.get(left, top + 1), source.get(left + 1, top + 1), exactX - left);
                result.set(x, y, blend(upper, lower, exactY - top));
            }
        }
        return result;
    }

    private static Image convolve(Image source, float[][] kernel) {
        Image result = new Image(source.width(), source.height());
        int radius = kernel.length / 2;
        for (int y = 0; y < source.height(); y++) {
            for (int x = 0; x < source.width(); x++) {
                float red = 0, green = 0, blue = 0;
                for (int row = 0; row < kernel.length; row++) {
                    for (int column = 0; column < kernel[row].length; column++) {
                        int pixel = source.get(x + column - radius, y + row - radius);
                        red += kernel[row][column] * (pixel >> 16 & 255);
                        green += kernel[row][column] * (pixel >> 8 & 255);
                        blue += kernel[row][column] * (pixel & 255);
                    }
                }
                result.set(x, y, rgb((int) red, (int) green, (int) blue));
            }
        }
        return result;
    }

    private static int[] equalizedGreys(Image image) {
        int[] greys = new int[image.pixels().length], darker = new int[256];
        for (int i = 0; i < greys.length; i++) {
            int pixel = image.pixels()[i];
            greys[i] = (77 * (pixel >> 16 & 255) + 150 * (pixel >> 8 & 255) + 29 * (pixel & 255)) >> 8;
            darker[greys[i]]++;
        }
        for (int level = 1; level < darker.length; level++) darker[level] += darker[level - 1];
        for (int i = 0; i < greys.length; i++) greys[i] = darker[greys[i]] * 255 / greys.length;
        return greys;
    }

    private static void dither(int[] greys, int width) {
        for (int i = 1; i + width + 1 < greys.length; i++) {
            int chosen = greys[i] < 128 ? 0 : 255, error = greys[i] - chosen;
            greys[i] = chosen;
            greys[i + 1] += error * 7 / 16;
            greys[i + width - 1] += error * 3 / 16;
            greys[i + width] += error * 5 / 16;
            greys[i + width + 1] += error / 16;
        }
    }

    @Override
    public long iterate() {
        Image sharp = convolve(resize(photo, 800, 600), SHARPEN);
        int[] greys = equalizedGreys(sharp);
        dither(greys, sharp.width());
        return 31L * Arrays.hashCode(sharp.pixels()) + Arrays.hashCode(greys);
    }

    public static void main(String[] args) throws Exception {
        Harness.measure(new ImageFilters(), args);
    }
}
