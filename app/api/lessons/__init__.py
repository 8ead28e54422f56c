"""Lessons: read from files, then run against the public API, which supplies their numbers."""
