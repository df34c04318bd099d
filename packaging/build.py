"""Freeze the app for the system that runs this, and pack the folder into dist/."""

import platform
import shutil
import struct
import sys
from pathlib import Path

import licences
import PyInstaller.__main__
from project import DIST, HERE, PORTABLE, ROOT, VERSION
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

WINDOWS = sys.platform == "win32"
WORK = ROOT / "build" / ("windows" if WINDOWS else "linux")
FOLDER = WORK / "DescentLab"
VERSION_INFO = """VSVersionInfo(
    ffi=FixedFileInfo(filevers={numbers}, prodvers={numbers}),
    kids=[
        StringFileInfo([StringTable("040904B0", [
            StringStruct("ProductName", "Descent Lab"), StringStruct("FileDescription", "Descent Lab"),
            StringStruct("ProductVersion", "{version}"), StringStruct("FileVersion", "{version}"),
        ])]),
        VarFileInfo([VarStruct("Translation", [1033, 1200])]),
    ],
)
"""


def write_icon(path: Path) -> None:
    """One picture for each size, so that the small ones are sharp. An .ico is a table of PNG files."""
    sizes, pictures = (16, 24, 32, 48, 256), []
    for size in sizes:
        image = QImage(size, size, QImage.Format.Format_ARGB32)
        image.fill(0)
        with QPainter(image) as painter:
            QSvgRenderer(str(ROOT / "resources" / "icons" / "app.svg")).render(painter)
        image.save(str(png := path.with_suffix(".png")))
        pictures.append(png.read_bytes())
    table, offset = struct.pack("<3H", 0, 1, len(sizes)), 6 + 16 * len(sizes)
    for size, picture in zip(sizes, pictures, strict=True):
        table += struct.pack("<4B2H2I", size % 256, size % 256, 0, 0, 1, 32, len(picture), offset)
        offset += len(picture)
    path.write_bytes(table + b"".join(pictures))


def main() -> None:
    WORK.mkdir(parents=True, exist_ok=True)
    DIST.mkdir(exist_ok=True)
    write_icon(WORK / "app.ico")
    numbers = (*map(int, VERSION.split(".")), 0)
    (WORK / "version.txt").write_text(VERSION_INFO.format(numbers=numbers, version=VERSION))
    places = ["--workpath", str(WORK), "--distpath", str(WORK)]
    PyInstaller.__main__.run([str(HERE / "descent-lab.spec"), *places, "--noconfirm", "--log-level", "WARN"])
    licences.collect((WORK / "sources.txt").read_text(encoding="utf-8").splitlines(), FOLDER / "licences")
    if WINDOWS:
        archive = shutil.make_archive(str(PORTABLE.with_suffix("")), "zip", WORK, FOLDER.name)
    else:
        for path in (HERE / "descent-lab.desktop", HERE / "add-to-menu", ROOT / "resources/icons/app.svg"):
            shutil.copy(path, FOLDER)
        name = DIST / f"DescentLab-{VERSION}-linux-{platform.machine()}"
        archive = shutil.make_archive(str(name), "gztar", WORK, FOLDER.name, owner="root", group="root")
    print(f"{archive}: {Path(archive).stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
