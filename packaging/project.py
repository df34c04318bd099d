"""What the scripts that build the downloads share."""

import os
import tomllib
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
DIST = ROOT / "dist"
VERSION: str = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"]
INSTALLER = DIST / f"DescentLab-{VERSION}-setup.exe"
PORTABLE = DIST / f"DescentLab-{VERSION}-windows.zip"


def cache() -> Path:
    """For the tools that a build fetches."""
    return Path(os.environ.get("DESCENT_LAB_BUILD") or Path.home() / ".cache" / "descent-lab-build")
