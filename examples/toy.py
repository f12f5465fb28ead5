#!/usr/bin/env python3
"""A talking toy: speaks a story while it is being written. Enter is its stop button.

edge-ttsd serve --config examples/toy.yaml
python examples/toy.py
"""

import argparse
import json
import sys
import threading
import time
import uuid
from collections.abc import Iterator

import paho.mqtt.client as mqtt

FINAL_EVENTS = {"finished", "cancelled", "expired", "failed", "rejected"}
STORY = "Once upon a time, a small fox found 3 golden keys. The first one opened the moon."


def language_model() -> Iterator[str]:
    """Put your model's token stream here. A piece may end anywhere, even inside a word."""
    for at in range(0, len(STORY), 4):
        time.sleep(0.1)
        yield STORY[at : at + 4]


def main() -> None:
    parser = argparse.ArgumentParser(description="Tell a story; Enter stops it.")
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=1883)
    parser.add_argument("--to", default="toy", help="the daemon's id")
    options = parser.parse_args()
    topic = f"edge-tts/{options.to}"
    story = uuid.uuid4().hex
    over = threading.Event()

    def on_event(_client: object, _data: object, message: mqtt.MQTTMessage) -> None:
        event = json.loads(message.payload)
        if event["id"] == story:
            print(event["event"], event.get("message", ""), flush=True)
            if event["event"] in FINAL_EVENTS:
                over.set()

    def send(text: str, more: bool) -> None:
        client.publish(f"{topic}/say", json.dumps({"id": story, "text": text, "more": more}), qos=1)

    def stop_button() -> None:
        if sys.stdin.readline():  # On a real toy, wait for a GPIO pin here.
            client.publish(f"{topic}/stop", qos=1)

    client = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2)
    client.on_message = on_event
    client.connect(options.host, options.port)
    client.subscribe(f"{topic}/event", qos=1)
    client.loop_start()
    threading.Thread(target=stop_button, daemon=True).start()
    for piece in language_model():
        if over.is_set():
            break
        send(piece, more=True)
    send("", more=False)
    if not over.wait(60):
        sys.exit("no answer for a minute: is the daemon running?")
    client.disconnect()
    client.loop_stop()


if __name__ == "__main__":
    main()
