"""Mending the table by which a PDF's text is searched and copied.

Qt records a glyph as the first character that has it: a tab for a space and, in some fonts, the radical ⽅
(U+2F45) for the character 方 (U+65B9).
"""

import re

from PySide6.QtGui import QFont, QRawFont

from gui.theme import with_chinese

RADICALS, CHARACTERS = range(0x2E80, 0x2FE0), range(0x4E00, 0xA000)


def copyable(pdf: bytes, font: QFont) -> bytes:
    """Each code is replaced by one as long, so that the file's offsets stay right."""
    meant = {ord("\t"): ord(" ")}
    for family in with_chinese(font):
        glyphs = QRawFont.fromFont(QFont(family)).glyphIndexesForString
        character_of = dict(zip(glyphs("".join(map(chr, CHARACTERS))), CHARACTERS, strict=True))
        for radical, glyph in zip(RADICALS, glyphs("".join(map(chr, RADICALS))), strict=True):
            if glyph and glyph in character_of:
                meant[radical] = character_of[glyph]

    def mended(line: re.Match[bytes]) -> bytes:
        codes = (int(code, 16) for code in re.findall(rb"\w{4}", line[2]))
        return line[1] + b"".join(b"<%04X> " % meant.get(code, code) for code in codes)

    return re.sub(rb"(\n<\w{4}> <\w{4}> \[)((?:<\w{4}> )+)", mended, pdf)
