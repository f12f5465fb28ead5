import pytest

from tests.support.broker import Broker, Client, free_port
from tests.support.daemon import Daemon


@pytest.fixture(scope="module")
def module_daemon(tmp_path_factory, tiny_models_dir):
    folder = tmp_path_factory.mktemp("shared")
    settings = {
        "groups": ["hall"],
        "hermes": {"enabled": True, "site_ids": ["hall", "default"]},
        "wyoming": {"enabled": True, "port": free_port()},
    }
    with Broker(folder) as broker, Daemon(folder, broker.port, tiny_models_dir, settings) as daemon:
        yield daemon


@pytest.fixture
def daemon(module_daemon):
    """With every protocol on, alone on its broker, and shared by a module. It is left idle."""
    yield module_daemon
    module_daemon.send("stop")
    assert module_daemon.speak("")["event"] == "finished"
    assert "Traceback" not in module_daemon.log


@pytest.fixture
def everything(daemon):
    """A new client that hears every topic."""
    with Client(daemon.port) as client:
        yield client
