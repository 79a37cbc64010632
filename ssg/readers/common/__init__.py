"""The parts that readers share. docs/adding-a-format.md shows them in use."""
