"""What the endpoints share: the bases of requests and results, and their common fields."""
