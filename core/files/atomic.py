"""Writing a file so that it is always either the old one or the new one, whole."""

import errno
import os
import shutil
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from core.messages import InputError, Message, later

_CAUSES = {
    errno.ENOSPC: later("the disk is full"),
    errno.EACCES: later("the file or its folder is read-only, or the file is open in another program"),
    errno.EROFS: later("the disk is read-only"),
    errno.ENOENT: later("its folder does not exist"),
    errno.EISDIR: later("that is a folder"),
}


def write_atomically(path: Path, pieces: Iterable[bytes]) -> None:
    path = Path(os.path.realpath(path))
    draft = path.parent / f".{uuid.uuid4().hex}.part"
    try:
        if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
            code = errno.EISDIR if path.is_dir() else errno.EACCES
            raise OSError(code, os.strerror(code))
        with draft.open("xb") as stream:
            stream.writelines(pieces)
            stream.flush()
            os.fsync(stream.fileno())
        with suppress(OSError):  # there may be no earlier file, and some disks have no modes
            shutil.copymode(path, draft)
        draft.replace(path)
    except OSError as error:
        cause = Message("cause", _CAUSES[error.errno]) if error.errno in _CAUSES else error.strerror
        raise InputError(
            "“{name}” was not saved: {cause}. Any earlier file is unchanged.", name=path.name, cause=cause
        ) from None
    finally:
        with suppress(OSError):
            draft.unlink()
