"""Stand-ins for the outside services, on loopback, for the demo, the tests and the benchmarks."""
