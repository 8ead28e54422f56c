"""Optimizers, schedules, gradient sources and the one stepping loop."""
