"""The data files that ship with the app: samples, lessons, icons and translations."""

from functools import cache
from pathlib import Path

ROOT = Path(__file__).parent


@cache
def catalogue(language: str) -> dict[str, str]:
    """English text → its translation. English itself needs none."""
    if language == "en":
        return {}
    import polib

    files = (polib.pofile(str(path)) for path in (ROOT / "locale" / language).glob("*.po"))
    return {entry.msgid: entry.msgstr for file in files for entry in file.translated_entries()}
