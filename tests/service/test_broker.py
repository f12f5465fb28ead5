import contextlib
import socket

import psutil
import pytest

from edge_tts.errors import EdgeTtsError
from edge_tts.service import broker as broker_module
from edge_tts.service.broker import EmbeddedBroker, broker_port
from tests.support.broker import HOST, Client, free_port, listening, wait_until


def child_on(port: int) -> psutil.Process:
    (child,) = (
        child
        for child in psutil.Process().children()
        if child.status() != psutil.STATUS_ZOMBIE
        and any(c.laddr.port == port and c.status == "LISTEN" for c in child.net_connections())
    )
    return child


def test_it_listens_on_loopback_only_and_comes_back_if_it_dies(tmp_path):
    port = free_port()
    with contextlib.closing(EmbeddedBroker(port, tmp_path)) as broker:
        assert broker.start() == port
        child = child_on(port)
        assert {c.laddr.ip for c in child.net_connections()} == {HOST}
        child.kill()
        wait_until(lambda: not child.is_running(), "it to be reaped")
        with Client(port) as client:
            client.publish("topic", "heard")
            assert client.wait("topic").payload == b"heard"
    assert not listening(port)


def test_a_busy_port_is_exchanged_for_one_that_clients_can_look_up(tmp_path):
    with socket.create_server((HOST, 0)) as squatter:
        busy = squatter.getsockname()[1]
        with contextlib.closing(EmbeddedBroker(busy, tmp_path)) as broker:
            port = broker.start()
            assert port != busy and listening(port)
            assert broker_port(busy, tmp_path) == port
        assert broker_port(busy, tmp_path) == busy


def test_it_starts_without_a_folder_to_write_in(tmp_path):
    (tmp_path / "file").touch()
    with contextlib.closing(EmbeddedBroker(free_port(), tmp_path / "file/run")) as broker:
        assert listening(broker.start())


@pytest.mark.parametrize(
    ("program", "cause"), [(None, "apt install mosquitto"), ("false", "exit status 1")]
)
def test_a_broker_that_cannot_start_is_explained(tmp_path, monkeypatch, program, cause):
    monkeypatch.setattr(broker_module, "find_mosquitto", lambda: program)
    with pytest.raises(EdgeTtsError, match=cause):
        EmbeddedBroker(free_port(), tmp_path).start()
