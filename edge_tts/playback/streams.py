"""Texts that come in pieces, after their utterance has ended."""

PIECE_TIMEOUT_S = 10.0
MAX_REMEMBERED = 4096


class DeadStreams:
    """Their senders may not know yet. A late piece must not begin a new utterance."""

    def __init__(self) -> None:
        self._until: dict[str, float] = {}

    def add(self, utterance_id: str, now: float) -> None:
        self._until[utterance_id] = now + PIECE_TIMEOUT_S
        if len(self._until) > MAX_REMEMBERED:
            del self._until[next(iter(self._until))]

    def swallows(self, utterance_id: str, more: bool, now: float) -> bool:
        """Whether this is a late piece. The closing one, or a silence, frees the id."""
        if self._until.pop(utterance_id, now) <= now:
            return False
        if more:
            self.add(utterance_id, now)
        return True
