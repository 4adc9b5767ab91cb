"""The formats of labelling tools and benchmarks."""
