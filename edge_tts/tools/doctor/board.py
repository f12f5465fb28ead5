"""Checks of the board: JetPack, its power mode, and the groups that own its devices."""

import grp
import os
import pwd
import re
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from edge_tts.tools.doctor.finding import Finding, ok, warning

TEGRA_RELEASE = Path("/etc/nv_tegra_release")
# Jetson Linux 36.4 is JetPack 6.1, the first with TensorRT 10.
OLDEST_JETSON_LINUX = (36, 4)
_JETPACK_BY_JETSON_LINUX = {32: "4", 34: "5", 35: "5", 36: "6", 38: "7", 39: "7"}
_DEVICE_GROUPS = {"audio": "sound cards", "video": "the GPU", "render": "the GPU"}


def is_jetson() -> bool:
    return TEGRA_RELEASE.exists()


def _jetpack() -> Finding:
    release = re.search(r"R(\d+) \(release\), REVISION: (\d+)([\d.]*)", TEGRA_RELEASE.read_text())
    if release is None:
        return ok(f"a Jetson, of a version that {TEGRA_RELEASE} does not tell")
    major, minor = int(release[1]), int(release[2])
    jetpack = _JETPACK_BY_JETSON_LINUX.get(major, "of unknown version")
    text = f"JetPack {jetpack} (Jetson Linux {major}.{minor}{release[3]})"
    if (major, minor) < OLDEST_JETSON_LINUX:
        return warning(f"{text} has no TensorRT 10", "Flash JetPack 6.1 or newer to use the GPU.")
    return ok(text)


def _power_mode() -> Finding:
    mode = None
    with suppress(OSError, subprocess.TimeoutExpired):
        answer = subprocess.run(["nvpmodel", "-q"], capture_output=True, text=True, timeout=10)
        mode = re.search(r"Power Mode: *(\S+)", answer.stdout)
    online, cores = os.sysconf("SC_NPROCESSORS_ONLN"), os.sysconf("SC_NPROCESSORS_CONF")
    text = f"power mode {mode[1] if mode else 'unknown'}, {online} of {cores} cores online"
    if online < cores:
        return warning(
            f"{text}: speech is slower, and onnxruntime 1.21 to 1.24 may abort",
            "Choose a mode with every core (sudo nvpmodel -m N), or run systemd/install again.",
        )
    return ok(text)


def check_board() -> Iterator[Finding]:
    if is_jetson():
        yield _jetpack()
        yield _power_mode()
    else:
        yield ok(f"not a Jetson; {len(os.sched_getaffinity(0))} cores")


def check_groups(needs_sound_card: bool) -> Iterator[Finding]:
    if os.geteuid() == 0:
        yield ok("root needs none")
        return
    user = str(os.geteuid())
    with suppress(KeyError):
        user = pwd.getpwuid(os.geteuid()).pw_name
    mine = {os.getegid(), *os.getgroups()}
    for group, devices in _DEVICE_GROUPS.items():
        if not (needs_sound_card if group == "audio" else is_jetson()):
            continue
        with suppress(KeyError):
            if grp.getgrnam(group).gr_gid in mine:
                yield ok(f"{user} is in {group}")
            else:
                yield warning(
                    f"{user} is not in {group}, and outside a desktop cannot open {devices}",
                    f"sudo usermod -aG {group} {user}, then log in again or restart the service.",
                )
