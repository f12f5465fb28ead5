import pytest

from tests.support.broker import Broker
from tests.support.tiny_vits import write_piper_voice


@pytest.fixture(scope="session")
def piper_voice(tmp_path_factory):
    """`tiny.onnx`, as a user might have trained it."""
    return write_piper_voice(tmp_path_factory.mktemp("piper"), "tiny")


@pytest.fixture
def broker(tmp_path):
    with Broker(tmp_path / "broker") as running:
        yield running
