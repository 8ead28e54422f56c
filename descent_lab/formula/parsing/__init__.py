"""The stages by which `descent_lab.formula.parser` reads a text."""
