"""From text to an expression graph, its derivatives and machine code."""
