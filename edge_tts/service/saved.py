"""What was set at run time (volume, mute, voice), kept across restarts."""

import json
import logging
import os
import threading
from pathlib import Path
from typing import Any

log = logging.getLogger(__name__)

FORMAT_VERSION = 1


class SavedSettings:
    """`run` does the writing, so that a slow card never holds up the player."""

    def __init__(self, path: Path, configured_voice: str) -> None:
        self._path = path
        self._changed = threading.Event()
        self._closing = False
        stored = self._read()
        self._values: dict[str, Any] = {}
        if type(stored.get("volume")) is int and 0 <= stored["volume"] <= 100:
            self._values["volume"] = stored["volume"]
        if isinstance(stored.get("muted"), bool):
            self._values["muted"] = stored["muted"]
        # Someone who has since edited the config's voice expects to hear that one.
        if isinstance(stored.get("voice"), str) and stored.get("configured") == configured_voice:
            self._values["voice"] = stored["voice"]
        self._values |= {"version": FORMAT_VERSION, "configured": configured_voice}
        self._written = self._values

    def get(self, key: str, default: Any) -> Any:
        return self._values.get(key, default)

    def set(self, key: str, value: object) -> None:
        self._values = {**self._values, key: value}
        self._changed.set()

    def run(self) -> None:
        while not self._closing or self._written is not self._values:
            self._changed.wait()
            self._changed.clear()
            if self._written is not self._values:
                self._written = self._values
                self._write(self._written)

    def stop(self) -> None:
        self._closing = True
        self._changed.set()

    def _read(self) -> dict[str, Any]:
        try:
            stored = json.loads(self._path.read_bytes())
            if isinstance(stored, dict) and stored.get("version") == FORMAT_VERSION:
                return stored
            raise ValueError(f"it is not of format {FORMAT_VERSION}")
        except (FileNotFoundError, NotADirectoryError):
            pass
        except (OSError, ValueError, RecursionError) as error:
            log.warning("ignoring the saved settings in %s: %s", self._path, error)
        return {}

    def _write(self, values: dict[str, Any]) -> None:
        fresh = self._path.with_name(self._path.name + ".new")
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with fresh.open("w", encoding="utf-8") as file:
                json.dump(values, file)
                file.flush()
                os.fsync(file.fileno())
            fresh.replace(self._path)
        except OSError as error:
            log.warning("this setting will not outlive a restart: %s: %s", fresh, error.strerror)
