"""Lets a command that was started with sudo see what the service sees."""

import os
import pwd
import subprocess
import sys
from pathlib import Path

from edge_tts.errors import EdgeTtsError


def become_owner_of(state_dir: Path) -> None:
    """As root, goes on as the user who owns `state_dir`, with that user's groups.

    Root would pass checks that the service fails, and leave files that it cannot replace.
    """
    try:
        owner = pwd.getpwuid(state_dir.stat().st_uid)
    except (OSError, KeyError):
        return
    if os.geteuid() != 0 or owner.pw_uid == 0:
        return
    os.initgroups(owner.pw_name, owner.pw_gid)
    os.setgid(owner.pw_gid)
    os.setuid(owner.pw_uid)
    os.environ.update(HOME=owner.pw_dir, USER=owner.pw_name, LOGNAME=owner.pw_name)
    os.chdir("/")
    try:
        subprocess.run([sys.executable, "-c", "import edge_tts"], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        raise EdgeTtsError(
            f"{state_dir} belongs to the user {owner.pw_name}, who cannot run this copy of "
            "edge-ttsd; use the one that the service runs"
        ) from None
