"""Descent Lab: `main.py [FILE]` opens the window, and `main.py fit FILE` reports without one."""

import gc
import io
import os
import sys


def main() -> int:
    # The matrices are narrow, so OpenBLAS's threads gain nothing, and they would spin on the window's core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if sys.argv[1:2] != ["fit"]:
        gc.disable()  # the window collects for itself, and importing is a tenth quicker without
    from core.messages import InputError

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a redirected stream on Windows could not hold θ₁
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        if sys.argv[1:2] == ["fit"]:
            from core.cli import fit

            return fit.main(sys.argv[2:])
        from gui import app

        return app.main(sys.argv[1:])
    except InputError as error:
        print(f"descent-lab: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
