"""What to draw of a function: its window, its plane and its samples."""
