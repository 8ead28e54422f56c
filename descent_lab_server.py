"""Gives app/ in a checkout the name that it has once installed, where `app` may be a student's."""

from pathlib import Path

__path__ = [str(Path(__file__).parent / "app")]
