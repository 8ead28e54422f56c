"""Deciding convexity on a window: a proof, a failing chord, or "undecided"."""
