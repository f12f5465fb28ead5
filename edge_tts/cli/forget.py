"""`edge-ttsd forget`: remove a daemon's device from Home Assistant, and what the broker retains."""

import argparse
import contextlib

from edge_tts.cli.addressing import add_address_options
from edge_tts.config import load_config
from edge_tts.frontends.homeassistant import discovery_topic
from edge_tts.frontends.mqtt.remote import Remote
from edge_tts.frontends.mqtt.topics import topic_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_address_options(parser, to="a daemon's id")


def run(options: argparse.Namespace) -> int:
    config = load_config(options.config)
    with contextlib.closing(Remote(config, options.to, options.timeout)) as remote:
        remote.publish(discovery_topic(config, remote.to), "", retain=True)
        remote.watch()
        # A running daemon's state and availability are still true.
        if remote.is_offline(remote.to):
            for leaf in ("state", "availability"):
                remote.publish(topic_of(config, leaf, remote.to), "", retain=True)
    print(f"Removed {remote.to}. With homeassistant.enabled, it returns when it next connects.")
    return 0
