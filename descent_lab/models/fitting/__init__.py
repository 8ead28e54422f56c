"""The lowest point of a loss on data: found exactly, shown not to exist, or left open."""
