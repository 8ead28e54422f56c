"""The stages by which `app.formula.parser` reads a text."""
