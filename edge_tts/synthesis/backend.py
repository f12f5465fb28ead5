"""Chooses the vocoder of each loaded voice: TensorRT where it works, else onnxruntime."""

from __future__ import annotations

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

from edge_tts.errors import EdgeTtsError

log = logging.getLogger(__name__)


class VocoderBackend:
    """`on_change` is called, from any thread, when a `status` has changed."""

    def __init__(
        self, mode: str, state_dir: Path, on_change: Callable[[], None] = lambda: None
    ) -> None:
        self._mode = mode
        self._reason = (
            "the config asks for it" if mode == "onnxruntime" else "TensorRT is not available"
        )

    def attach(self, model: Any) -> None:
        if self._mode == "tensorrt":
            raise EdgeTtsError(f"the config says `vocoder: tensorrt`, but {self._reason}")
        log.info("the vocoder runs on onnxruntime: %s", self._reason)

    def detach(self, model: Any) -> None:
        """Call this before closing the model."""

    def status(self, model: Any) -> tuple[str, str]:
        """The vocoder's name, and why it is that one."""
        return "onnxruntime", self._reason

    def close(self) -> None:
        """Ends engine builds and frees the GPU."""
