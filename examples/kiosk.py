#!/usr/bin/env python3
"""A ticket kiosk: a call with a chime, in two languages, and an evacuation alarm.

python examples/kiosk.py call A17 3
python examples/kiosk.py call A17 3 --spanish     # needs an es_* voice
python examples/kiosk.py alarm "Please leave the building."
"""

import argparse
import json
import queue
import sys
import uuid
from xml.sax.saxutils import escape

import paho.mqtt.client as mqtt

FINAL_EVENTS = {"finished", "cancelled", "expired", "failed", "rejected"}


def ticket_call(ticket: str, counter: str, spanish: bool) -> dict[str, object]:
    text = f"Ticket {escape(ticket)}, counter {escape(counter)}."
    if spanish:
        text += f'<lang xml:lang="es">Turno {escape(ticket)}, ventanilla {escape(counter)}.</lang>'
    return {
        "text": f"<speak>{text}</speak>",
        "chime": True,
        "key": f"counter-{counter}",  # A counter's newer call replaces one that is still waiting.
        "ttl": 60,  # After a minute the call is stale.
    }


def alarm(text: str) -> dict[str, object]:
    return {"text": text, "priority": "alarm", "chime": True, "repeat": 2}


def announce(host: str, port: int, to: str, message: dict[str, object]) -> bool:
    """Prints the events of the first daemon to finish; True if it spoke the whole text."""
    utterance = uuid.uuid4().hex
    payload = json.dumps({"id": utterance, **message})
    events: queue.Queue[bytes] = queue.Queue()
    client = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2)
    client.on_message = lambda _client, _data, got: events.put(got.payload)
    client.connect(host, port)
    client.subscribe("edge-tts/+/event", qos=1)
    client.publish(f"edge-tts/{to}/say", payload, qos=1)
    client.loop_start()
    try:
        while True:
            event = json.loads(events.get(timeout=60))
            if event["id"] == utterance:
                print(event["event"], event.get("message", ""))
                if event["event"] in FINAL_EVENTS:
                    return bool(event["event"] == "finished")
    except queue.Empty:
        sys.exit("no answer for a minute: is the daemon running?")
    finally:
        client.disconnect()
        client.loop_stop()


def main() -> int:
    parser = argparse.ArgumentParser(description="Make a kiosk's announcements.")
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=1883)
    parser.add_argument("--to", default="all", help="a daemon's id or a group")
    commands = parser.add_subparsers(dest="command", required=True)
    call = commands.add_parser("call")
    call.add_argument("ticket")
    call.add_argument("counter")
    call.add_argument("--spanish", action="store_true")
    commands.add_parser("alarm").add_argument("text")
    options = parser.parse_args()
    if options.command == "call":
        message = ticket_call(options.ticket, options.counter, options.spanish)
    else:
        message = alarm(options.text)
    return 0 if announce(options.host, options.port, options.to, message) else 1


if __name__ == "__main__":
    sys.exit(main())
