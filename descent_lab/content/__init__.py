"""The gallery and the lessons, as data."""
