record Point(int x, int y) {}

void main(String[] arguments) {
    IO.println(new Point(1, 2) + " " + List.of(arguments));
}
