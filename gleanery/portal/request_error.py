"""The error that a page raises to answer with a status and a message."""


class RequestError(Exception):
    """A request that cannot be met, with the message that says why."""

    def __init__(self, status: int, key: str, /, **fields: object) -> None:
        super().__init__(status, key)
        self.status, self.key, self.fields = status, key, fields
