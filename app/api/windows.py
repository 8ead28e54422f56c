"""The window of a request that must have one."""

from app.analysis.pictures.framing import frame
from app.api.requests import Subject
from app.objective import Array


def window_or_frame(subject: Subject, raw: list[tuple[float, float]] | None) -> Array:
    """The request's window, else the gallery's, else one chosen for the function."""
    window = subject.window(raw)
    return frame(subject.objective) if window is None else window
