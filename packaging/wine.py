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
PYTHON, ICU = cache() / "python", cache() / "icu"
ICU_VERSION = 78
TOOLS = "x86_64-w64-mingw32-"
# Wine 8 lacks these or their functions, which Windows 10 has. They go into a prefix, never into a download.
STAND_INS = ("ucrtbase.dll", "icuuc.dll", "mscms.dll", "bcryptprimitives.dll")
_NO_PROMPTS = "mscoree,mshtml=;winemenubuilder.exe=d;winedbg.exe=d"


def make_python(uv: str, group: str) -> None:
    """conda-forge's build, with the locked versions of the app's packages and of that group's."""
    if not (PYTHON / "python.exe").exists():
        asyncio.run(_install(f"python={PYTHON_VERSION}", PYTHON))
        (PYTHON / "DLLs" / "_wmi.pyd").unlink()  # with it, platform.system() aborts in Wine
    if not ICU.exists():
        asyncio.run(_install(f"icu={ICU_VERSION}", ICU))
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


async def _install(package: str, folder: Path) -> None:
    records = await rattler.solve(["conda-forge"], [package], platforms=["win-64", "noarch"])
    await rattler.install(
        records,
        folder,
        cache_dir=cache() / "packages",
        platform=rattler.Platform("win-64"),
        show_progress=False,
    )


class Prefix:
    """One make-believe Windows 10."""

    def __init__(self, folder: Path, group: str = "packaging") -> None:
        """Call `make_python` for the group first."""
        self.drive = folder / "drive_c"
        self.environment = os.environ | {"WINEPREFIX": str(folder), "WINEDEBUG": "-all", "LC_ALL": "C.UTF-8"}
        self.environment["WINEDLLOVERRIDES"] = _NO_PROMPTS
        if not (self.drive / "windows" / "system32" / STAND_INS[-1]).exists():
            self.run("wineboot", "-i")
            self.run("winecfg", "-v", "win10")
            self.wait()
            self._fill_gaps(packages(group) / "PySide6")
        self.environment["WINEDLLOVERRIDES"] += ";ucrtbase=n,b;mscms=n"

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

    def _fill_gaps(self, qt: Path) -> None:
        """NumPy needs the C runtime's crealf, Qt needs ICU and colour profiles, and calamine ProcessPrng."""
        system = self.drive / "windows" / "system32"
        for name in STAND_INS:
            (system / name).unlink(missing_ok=True)
        for library in (PYTHON / "ucrtbase.dll", *ICU.glob(f"Library/bin/icu[ud][ct]{ICU_VERSION}.dll")):
            shutil.copyfile(library, system / library.name)
        icu = _imported(qt / "Qt6Core.dll", "icuuc.dll")
        _link(system / "icuuc.dll", {name: f"icuuc{ICU_VERSION}.{name}_{ICU_VERSION}" for name in icu})
        _link(
            system / "mscms.dll",
            dict.fromkeys(_imported(qt / "plugins/platforms/qwindows.dll", "mscms.dll"), "zero"),
        )
        _link(system / "bcryptprimitives.dll", {"ProcessPrng": "advapi32.SystemFunction036"})


def _imported(program: Path, library: str) -> list[str]:
    listing = subprocess.run([f"{TOOLS}objdump", "-p", program], capture_output=True, text=True, check=True)
    section = listing.stdout.partition(f"DLL Name: {library}")[2].partition("\n\n")[0]
    return [line.split()[-1] for line in section.splitlines()[2:]]


def _link(library: Path, exports: dict[str, str]) -> None:
    """Each function is passed on to another library's, or to `zero`, which returns 0."""
    with tempfile.TemporaryDirectory() as folder:
        lines = [
            f"LIBRARY {library.stem}",
            "EXPORTS",
            *(f"{name}={target}" for name, target in exports.items()),
        ]
        Path(folder, "exports.def").write_text("\n".join(lines) + "\n")
        Path(folder, "zero.s").write_text(".globl zero\nzero: xor %eax, %eax\nret\n")
        subprocess.run([f"{TOOLS}as", "-o", "zero.o", "zero.s"], cwd=folder, check=True)
        subprocess.run(
            [f"{TOOLS}ld", "--shared", "-e", "0", "-o", library, "exports.def", "zero.o"],
            cwd=folder,
            check=True,
        )
