"""The window of a request that must have one."""

from app.api.requests import Subject
from descent_lab.analysis.pictures.framing import frame
from descent_lab.objective import Array


def window_or_frame(subject: Subject, raw: list[tuple[float, float]] | None) -> Array:
    """The request's window, else the gallery's, else one chosen for the function."""
    window = subject.window(raw)
    return frame(subject.objective) if window is None else window
