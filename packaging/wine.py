"""A Windows Python on Linux, and Wine prefixes to run it in."""

import asyncio
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import rattler
from project import ROOT, cache

PYTHON_VERSION = "3.13"
PYTHON = cache() / "python"
# Wine 8 lacks these or their functions, which Windows 10 has. They go into a prefix, never into a download.
STAND_INS = ("ucrtbase.dll", "bcryptprimitives.dll")
_NO_PROMPTS = "mscoree,mshtml=;winemenubuilder.exe=d;winedbg.exe=d"


def make_python(uv: str, group: str) -> None:
    """conda-forge's build, with the locked versions of the app's packages and of that group's."""
    if not (PYTHON / "python.exe").exists():
        asyncio.run(_install_python())
        (PYTHON / "DLLs" / "_wmi.pyd").unlink()  # with it, platform.system() aborts in Wine
    wanted = [uv, "export", "--frozen", "--no-hashes", "--group", group]
    requirements = subprocess.run(wanted, cwd=ROOT, capture_output=True, check=True).stdout
    place = [
        "--target",
        str(packages(group)),
        "--python-platform",
        "windows",
        "--python-version",
        PYTHON_VERSION,
    ]
    subprocess.run([uv, "pip", "sync", "--quiet", *place, "-"], input=requirements, check=True)


def packages(group: str) -> Path:
    return cache() / f"{group}-packages"


async def _install_python() -> None:
    records = await rattler.solve(
        ["conda-forge"], [f"python={PYTHON_VERSION}"], platforms=["win-64", "noarch"]
    )
    await rattler.install(
        records,
        PYTHON,
        cache_dir=cache() / "packages",
        platform=rattler.Platform("win-64"),
        show_progress=False,
    )


class Prefix:
    """One make-believe Windows 10."""

    def __init__(self, folder: Path) -> None:
        self.drive = folder / "drive_c"
        self.environment = os.environ | {"WINEPREFIX": str(folder), "WINEDEBUG": "-all", "LC_ALL": "C.UTF-8"}
        self.environment["WINEDLLOVERRIDES"] = _NO_PROMPTS
        if not (self.drive / "windows" / "system32" / STAND_INS[-1]).exists():
            self.run("wineboot", "-i")
            self.run("winecfg", "-v", "win10")
            self.wait()
            self._fill_gaps()
        self.environment["WINEDLLOVERRIDES"] += ";ucrtbase=n,b"

    def start(self, *command: object, folder: Path = ROOT, **more: str) -> subprocess.Popen[bytes]:
        """Through pipes, because a Windows Python cannot use a Linux file or terminal as its streams."""
        return subprocess.Popen(
            ["wine", *map(str, command)],
            cwd=folder,
            env=self.environment | more,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )

    def run(self, *command: object, status: int = 0, **more: str) -> str:
        process = self.start(*command, folder=ROOT, **more)
        output = process.communicate(timeout=3600)[0].decode(errors="replace")
        if process.returncode != status:
            raise SystemExit(f"{output}\n{command} ended with status {process.returncode}, not {status}.")
        return output

    def python(self, group: str, *arguments: object, **more: str) -> str:
        paths = {
            "WINEPATH": f"Z:{PYTHON}/Library/bin",
            "PYTHONPATH": f"Z:{packages(group)}",
            "PYTHONUTF8": "1",
        }
        return self.run(PYTHON / "python.exe", *arguments, status=0, **paths, **more)

    def wait(self) -> None:
        subprocess.run(["wineserver", "-w"], env=self.environment, check=True)

    def shut_down(self) -> None:
        subprocess.run(["wineserver", "-k"], env=self.environment, check=False)
        self.wait()

    def _fill_gaps(self) -> None:
        """NumPy needs the C runtime's crealf, and calamine needs ProcessPrng."""
        system = self.drive / "windows" / "system32"
        (system / "ucrtbase.dll").unlink()
        shutil.copy(PYTHON / "ucrtbase.dll", system)
        with tempfile.NamedTemporaryFile("w", suffix=".def") as exports:
            print(
                "LIBRARY bcryptprimitives\nEXPORTS\nProcessPrng=advapi32.SystemFunction036",
                file=exports,
                flush=True,
            )
            linking = [
                "x86_64-w64-mingw32-ld",
                "--shared",
                "-e",
                "0",
                "-o",
                str(system / STAND_INS[-1]),
                exports.name,
            ]
            subprocess.run(linking, check=True)
