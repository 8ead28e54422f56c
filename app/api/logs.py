"""Keeps users' formulas and data out of the server's log, however it was started."""

import logging
import traceback


def _without_query(record: logging.LogRecord) -> bool:
    if isinstance(record.args, tuple):
        record.args = tuple(
            part.partition("?")[0] if isinstance(part, str) else part for part in record.args
        )
    return True


def _without_exception_text(record: logging.LogRecord) -> bool:
    """An exception's text may quote its input. Its type and place are enough to find a fault."""
    if record.exc_info and record.exc_info[0]:
        kind, _, trace = record.exc_info
        frames = "".join(traceback.format_tb(trace))
        record.msg, record.args = f"{record.getMessage()}{frames}{kind.__name__}", ()
        record.exc_info = None
    return True


def keep_logs_private() -> None:
    logging.getLogger("uvicorn.access").addFilter(_without_query)
    logging.getLogger("uvicorn.error").addFilter(_without_exception_text)
