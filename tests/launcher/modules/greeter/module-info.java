module greeter {
    exports greeter;
}
