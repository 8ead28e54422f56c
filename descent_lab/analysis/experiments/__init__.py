"""Experiments that roll many runs and compare them: escape odds, sweeps and races."""
