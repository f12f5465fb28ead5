"""Runs in Home Assistant's own Python: its real core and MQTT integration, without the web server.

Arguments: a config folder and the broker's port. Each JSON line in is answered by one line out.
"""

import asyncio
import json
import logging
import sys

from homeassistant import auth, bootstrap, config_entries, core, core_config, loader
from homeassistant.helpers import entity_registry
from homeassistant.setup import async_setup_component
from homeassistant.util.yaml import load_yaml


async def start(folder, port):
    hass = core.HomeAssistant(folder)
    hass.config.skip_pip = True
    loader.async_setup(hass)
    config = {"automation": load_yaml(f"{folder}/automations.yaml")}
    hass.config_entries = config_entries.ConfigEntries(hass, config)
    assert await bootstrap.async_load_base_functionality(hass)
    await core_config.async_process_ha_core_config(hass, {})
    hass.auth = await auth.auth_manager_from_config(hass, [], [])
    # Counted as set up, so that it opens no port and probes no network.
    hass.config.components.update({"http", "file_upload", "repairs"})
    for domain in ("homeassistant", "mqtt", "automation"):
        assert await async_setup_component(hass, domain, config), domain
    if not hass.config_entries.async_entries("mqtt"):
        flow = await hass.config_entries.flow.async_init("mqtt", context={"source": "user"})
        other = {"set_client_cert": False, "set_ca_cert": "off"}
        answers = {"broker": "127.0.0.1", "port": port, "other_settings": other}
        done = await hass.config_entries.flow.async_configure(flow["flow_id"], answers)
        assert done["type"] == "create_entry", done
    await hass.async_start()
    return hass


async def main():
    hass = await start(sys.argv[1], int(sys.argv[2]))
    while line := await asyncio.to_thread(sys.stdin.readline):
        request = json.loads(line)
        if "service" in request:
            await hass.services.async_call(*request["service"].split("."), request["data"], True)
        for entity, state in request.get("set", {}).items():
            hass.states.async_set(entity, state)
        entries = entity_registry.async_get(hass).entities.values()
        states = (hass.states.get(entry.entity_id) for entry in entries if entry.platform == "mqtt")
        print(json.dumps({state.entity_id: state.state for state in states if state}), flush=True)
    await hass.async_stop()


if __name__ == "__main__":
    logging.basicConfig(level=logging.WARNING)
    asyncio.run(main())
