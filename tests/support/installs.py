"""Other packages and fresh environments, for the slow tests."""

import re
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]


def run(*command: object, **options) -> str:
    """The command's output, both streams in one; fails with it if the command does."""
    result = subprocess.run(
        list(map(str, command)),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        **options,
    )
    assert result.returncode == 0, result.stdout
    return result.stdout


def pip_target(*requirements: str) -> Path:
    """A folder for PYTHONPATH that holds just these packages. It is kept for the next run."""
    name = re.sub(r"[^\w.]+", "-", "-".join((sys.implementation.cache_tag, *requirements)))
    folder = CHECKOUT / ".cache" / "packages" / name
    if not folder.exists():
        partial = folder.with_name(f"{name}.partial")
        options = ("--quiet", "--no-deps", "--upgrade", "--target", partial)
        run(sys.executable, "-m", "pip", "install", *options, *requirements)
        partial.rename(folder)
    return folder
