"""Descent Lab: a web app for teaching optimization."""
