"""Checks of the way commands come in."""

from collections.abc import Iterator

from edge_tts.config import Config
from edge_tts.errors import EdgeTtsError
from edge_tts.frontends.mqtt.client import check_login
from edge_tts.service.broker import find_mosquitto
from edge_tts.tools.doctor.finding import Finding, failure, ok

TIMEOUT_S = 5.0


def check_broker(config: Config) -> Iterator[Finding]:
    if config.mqtt.embedded:
        if program := find_mosquitto():
            yield ok(f"embedded: the daemon starts {program}")
        else:
            yield failure("mqtt.embedded needs mosquitto", "sudo apt install mosquitto")
        return
    try:
        yield ok(check_login(config, TIMEOUT_S))
    except EdgeTtsError as error:
        yield failure(
            str(error),
            "Check that the broker runs, and the address and login under mqtt: in the config. "
            "For a broker on this box: sudo apt install mosquitto",
        )
