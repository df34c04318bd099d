"""Build the Windows downloads on Debian, with Wine: `make windows`."""

import subprocess
import sys

from project import HERE, INSTALLER, VERSION, cache
from wine import Prefix, make_python

MOST_BYTES = 50_000_000


def main(uv: str) -> None:
    print("Setting up a Windows Python, then freezing the app. This takes some minutes.", flush=True)
    make_python(uv, "packaging")
    prefix = Prefix(cache() / "prefix")
    print(prefix.python("packaging", HERE / "build.py"))
    prefix.wait()
    compiling = [
        "makensis",
        "-V1",
        "-INPUTCHARSET",
        "UTF8",
        f"-DVERSION={VERSION}",
        str(HERE / "installer.nsi"),
    ]
    subprocess.run(compiling, check=True)
    print(f"{INSTALLER}: {INSTALLER.stat().st_size / 1e6:.1f} MB")
    if INSTALLER.stat().st_size > MOST_BYTES:
        raise SystemExit("The installer is over 50 MB.")


if __name__ == "__main__":
    main(sys.argv[1])
