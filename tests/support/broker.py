"""A real mosquitto on a port of its own, and a client that keeps all that it hears."""

import getpass
import json
import random
import socket
import subprocess
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import paho.mqtt.client as paho
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties

from edge_tts.service.broker import find_mosquitto

Found = TypeVar("Found")

HOST = "127.0.0.1"
TIMEOUT_S = 60.0


def wait_until(check: Callable[[], Found], what: str = "", timeout: float = TIMEOUT_S) -> Found:
    deadline = time.monotonic() + timeout
    while not (found := check()):
        assert time.monotonic() < deadline, f"timed out waiting for {what or check}"
        time.sleep(0.01)
    return found


def free_port() -> int:
    """Below the ephemeral range, so that no outgoing connection takes it during a restart."""
    while True:
        port = random.SystemRandom().randrange(20000, 32000)
        with socket.socket() as probe:
            try:
                probe.bind((HOST, port))
            except OSError:
                continue
            return port


def listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


class Broker:
    """Stock settings but for `settings`. `with Broker(folder) as broker`, or start() and stop()."""

    def __init__(self, folder: Path, settings: str = "", users: dict[str, str] | None = None):
        folder.mkdir(parents=True, exist_ok=True)
        self.port = free_port()
        self.process: subprocess.Popen[bytes] | None = None
        self._log = folder / f"mosquitto-{self.port}.log"
        self._config = self._log.with_suffix(".conf")
        lines = [f"user {getpass.getuser()}", "set_tcp_nodelay true"]
        lines += [f"allow_anonymous {'false' if users else 'true'}"]
        if users:
            passwords = self._log.with_suffix(".passwd")
            passwords.touch(0o600)
            for name, password in users.items():
                subprocess.run(["mosquitto_passwd", "-b", passwords, name, password], check=True)
            lines.append(f"password_file {passwords}")
        self._config.write_text("\n".join([*lines, f"listener {self.port} {HOST}", settings, ""]))

    def start(self) -> "Broker":
        program = find_mosquitto()
        assert program, "these tests need mosquitto"
        with self._log.open("ab") as log:
            process = subprocess.Popen([program, "-c", self._config], stdout=log, stderr=log)
        self.process = process
        wait_until(lambda: process.poll() is not None or listening(self.port), "mosquitto")
        assert process.poll() is None, self._log.read_text()
        return self

    def stop(self, kill: bool = False) -> None:
        if self.process:
            self.process.kill() if kill else self.process.terminate()
            self.process.wait(TIMEOUT_S)
            self.process = None

    def restart(self) -> None:
        self.stop()
        self.start()

    __enter__ = start

    def __exit__(self, *_: object) -> None:
        self.stop(kill=True)


@dataclass(frozen=True)
class Message:
    topic: str
    payload: bytes
    retained: bool
    qos: int
    #: time.monotonic() on arrival.
    time: float

    @property
    def json(self) -> Any:
        return json.loads(self.payload)


class Client:
    """Subscribed to `topics` once it is made, and again soon after a broker's restart."""

    def __init__(
        self,
        port: int,
        *topics: str,
        login: tuple[str, str] | None = None,
        tls: dict[str, str] | None = None,
    ) -> None:
        self.messages: list[Message] = []
        self.subscribed = threading.Event()
        self._topics = topics or ("#",)
        self.paho = paho.Client(paho.CallbackAPIVersion.VERSION2, protocol=paho.MQTTv5)
        self.paho.on_connect = lambda *_: self.paho.subscribe([(t, 1) for t in self._topics])
        self.paho.on_subscribe = lambda *_: self.subscribed.set()
        self.paho.on_disconnect = lambda *_: self.subscribed.clear()
        self.paho.on_message = lambda _client, _data, got: self.messages.append(
            Message(got.topic, got.payload, got.retain, got.qos, time.monotonic())
        )
        self.paho.on_socket_open = lambda _client, _data, sock: sock.setsockopt(
            socket.IPPROTO_TCP, socket.TCP_NODELAY, 1
        )
        self.paho.reconnect_delay_set(0.02, 0.02)
        if login:
            self.paho.username_pw_set(*login)
        if tls:
            self.paho.tls_set(**tls)
        # With the default window, the broker drops what a starved test has not read.
        wide = Properties(PacketTypes.CONNECT)
        wide.ReceiveMaximum = 65535
        self.paho.connect_async(HOST, port, properties=wide)
        self.paho.loop_start()
        assert self.subscribed.wait(TIMEOUT_S), f"no broker took the client on port {port}"

    def publish(
        self, topic: str, payload: Any = b"", *, wait: bool = True, **options: Any
    ) -> paho.MQTTMessageInfo:
        """QoS 1 unless told otherwise; a dict goes as JSON. With `wait`, returns at the PUBACK."""
        payload = json.dumps(payload) if isinstance(payload, dict) else payload
        sent = self.paho.publish(topic, payload, **{"qos": 1, **options})
        if wait:
            sent.wait_for_publish(TIMEOUT_S)
        return sent

    def on(self, topic: str) -> list[Message]:
        return [message for message in list(self.messages) if message.topic == topic]

    def wait(self, topic: str, count: int = 1) -> Message:
        """The `count`th message on a topic."""
        return wait_until(lambda: self.on(topic)[count - 1 :], f"message {count} on {topic}")[0]

    def close(self) -> None:
        self.paho.disconnect()
        self.paho.loop_stop()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
