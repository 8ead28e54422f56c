"""The one error that a user's input can cause."""


class InvalidInput(ValueError):
    """A request that cannot be answered, with a message that a student can act on.

    `field` names the request field at fault. `position` is a 0-based offset into a formula.
    `context` holds whatever else a program needs to put the fault right.
    """

    def __init__(self, message: str, field: str | None = None, position: int | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.field = field
        self.position = position
        self.context: dict[str, object] = {}
