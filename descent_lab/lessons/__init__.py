"""Lessons and challenges. Their files are run through the library, which supplies every number."""
