"""The web server: a thin FastAPI layer on the `descent_lab` library."""
