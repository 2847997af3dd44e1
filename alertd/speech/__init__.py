"""The recogniser, its lattices and the acoustic check of names."""
