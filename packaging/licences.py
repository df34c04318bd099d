"""The licence texts of all that a download bundles, found from the files that went into it."""

import json
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

from project import HERE, ROOT

_LICENCE = re.compile(r"licen[cs]e|copying|notice|cyclonedx", re.I)
# Their wheels carry no text, so it is kept in licences/ beside this file.
_TEXT_KEPT_HERE = ("pyside6_essentials", "shiboken6", "latex2mathml")
Owner = tuple[str, list[Path]]  # a name with its version, and its texts


def collect(sources: Iterable[str], folder: Path) -> None:
    """Fails if a file's owner, or an owner's licence, cannot be found."""
    shutil.copytree(HERE / "licences", folder, copy_function=shutil.copyfile)  # Wine lacks what copy2 calls
    shutil.copy(ROOT / "resources" / "datasets" / "CREDITS.md", folder / "sample-data.txt")
    left = {path.resolve() for path in map(Path, sources) if path.is_absolute()}
    owners: list[Owner] = []
    for owner, files in (*_wheels(), *_conda_packages()):
        if left & files or owner[0].startswith("pyinstaller-6"):  # its loader is in the programs
            owners.append(owner)
            left -= files
    owners.append(_python())
    ours = (ROOT, Path(sys.base_prefix).resolve(), Path(sysconfig.get_path("stdlib")).resolve())
    owners += (_debian_package(path) for path in left if not any(map(path.is_relative_to, ours)))
    for name, texts in dict(owners).items():
        if not texts and not name.lower().startswith(_TEXT_KEPT_HERE):
            raise SystemExit(f"No licence text was found for {name}.")
        (folder / name).mkdir(exist_ok=True)
        for k, text in enumerate(texts):
            taken = (folder / name / text.name).exists()
            shutil.copyfile(text, folder / name / (f"{k}-{text.name}" if taken else text.name))
        if not texts:
            (folder / name).rmdir()
    with (folder / "README.txt").open("a", encoding="utf-8") as index:
        index.writelines(f"    {name}\n" for name in sorted(dict(owners), key=str.lower))


def _wheels() -> Iterator[tuple[Owner, set[Path]]]:
    for wheel in metadata.distributions():
        files = {name: Path(str(name.locate())).resolve() for name in wheel.files or ()}
        texts = [
            path for name, path in files.items() if ".dist-info" in str(name) and _LICENCE.search(str(name))
        ]
        yield (f"{wheel.name}-{wheel.version}", texts), set(files.values())


def _conda_packages() -> Iterator[tuple[Owner, set[Path]]]:
    """Those of the Windows Python that windows.py makes, whose packages lie unpacked beside it."""
    prefix = Path(sys.base_prefix).resolve()
    for path in prefix.glob("conda-meta/*.json"):
        package = json.loads(path.read_bytes())
        texts = (prefix.parent / "packages" / path.stem / "info" / "licenses").rglob("*")
        owner = f"{package['name']}-{package['version']}", [text for text in texts if text.is_file()]
        yield owner, {prefix / name for name in package["files"]}


def _python() -> Owner:
    places = (Path(sys.base_prefix), Path(sysconfig.get_path("stdlib")))
    texts = [text for place in places for text in place.glob("LICENSE*.txt")]
    return f"python-{sys.version.split()[0]}", texts


def _debian_package(path: Path) -> Owner:
    answer = subprocess.run(["dpkg", "-S", f"*/{path.name}"], capture_output=True, text=True, check=True)
    name = answer.stdout.split(":")[0]
    return name, [Path("/usr/share/doc", name, "copyright")]
