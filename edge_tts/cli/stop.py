"""`edge-ttsd stop`: silence a daemon and empty its queue."""

import argparse
import contextlib

from edge_tts.cli.addressing import add_address_options
from edge_tts.config import load_config
from edge_tts.errors import EdgeTtsError
from edge_tts.frontends.mqtt.remote import Remote


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_address_options(parser)
    parser.add_argument("--id", metavar="UTTERANCE", help="cancel only this utterance")


def run(options: argparse.Namespace) -> int:
    config = load_config(options.config)
    with contextlib.closing(Remote(config, options.to, options.timeout)) as remote:
        remote.command("stop", {} if options.id is None else {"id": options.id})
        remote.watch()
        if remote.is_offline(remote.to):
            raise EdgeTtsError(f"{remote.to} is offline")
    return 0
