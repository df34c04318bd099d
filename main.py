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
    from core.messages import InputError, set_language, system_language

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a redirected stream on Windows could not hold θ₁
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        if sys.argv[1:2] == ["fit"]:
            from core.cli import fit

            return fit.main(sys.argv[2:])
        from gui import failure

        set_language(system_language())
        failure.watch()
        from gui import app

        return app.main(sys.argv[1:])
    except InputError as error:
        if sys.stderr:
            print(f"descent-lab: {error}", file=sys.stderr)
        else:
            from gui import failure

            failure.show_without_console(str(error))
        return 2
    except KeyboardInterrupt:
        return 130
    except Exception as error:  # a frozen program would not call the hook by itself
        sys.excepthook(type(error), error, error.__traceback__)
        return 1


if __name__ == "__main__":
    sys.exit(main())
