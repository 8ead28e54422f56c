"""What can be proved about a function on a window."""
