"""Checks a student's run: finds the first wrong step, and the mistake that reproduces it."""
