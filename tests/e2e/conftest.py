"""Fixtures for tests that run the real daemon against a real broker."""

import contextlib
import itertools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

from tests.support.broker import Broker
from tests.support.daemon import Daemon


@pytest.fixture(scope="session")
def broker(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Broker]:
    """Shared: a test that stops its broker takes `own_broker`."""
    with Broker(tmp_path_factory.mktemp("broker")) as running:
        yield running


@pytest.fixture
def own_broker(tmp_path: Path) -> Iterator[Broker]:
    with Broker(tmp_path / "broker") as running:
        yield running


@pytest.fixture
def make_daemon(
    tmp_path: Path, broker: Broker, tiny_models_dir: Path
) -> Iterator[Callable[..., Daemon]]:
    """Makes daemons, not yet started, that end with the test."""
    numbers = itertools.count()
    with contextlib.ExitStack() as cleanup:

        def make(
            settings: dict[str, Any] | None = None,
            *,
            port: int = broker.port,
            models_dir: Path = tiny_models_dir,
            env: dict[str, str] | None = None,
        ) -> Daemon:
            daemon = Daemon(tmp_path / f"daemon{next(numbers)}", port, models_dir, settings, env)
            cleanup.callback(daemon.close)
            return daemon

        yield make
