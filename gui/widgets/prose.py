"""Markdown with typeset formulas."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QTextCursor, QTextDocument, QTextFrameFormat, QTextTable
from PySide6.QtWidgets import QLabel, QWidget

from core.teaching.staging import FORMULA
from core.teaching.typeset import typeset
from gui.theme import Theme
from gui.widgets.formula import Formula
from gui.widgets.layout import column, holder

_FEATURES = QTextDocument.MarkdownFeature.MarkdownDialectGitHub | QTextDocument.MarkdownFeature.MarkdownNoHTML


def prose(text: str, theme: Theme) -> QWidget:
    parts: list[QWidget] = []
    for k, part in enumerate(FORMULA.split(text)):
        if k % 2:
            parts.append(formula := Formula(theme))
            formula.show_svg(typeset(part), part)
        elif part.strip():
            parts.append(_paragraphs(part, theme))
    return holder(column(*parts, spacing=theme.px(7)))


def _paragraphs(markdown: str, theme: Theme) -> QLabel:
    """HTML stays text, no image is loaded, and no link is followed."""
    document = QTextDocument()
    document.setMarkdown(markdown.strip().replace("![", "!\u200b["), _FEATURES)
    block = document.begin()
    while block.isValid():
        shape, cursor = block.blockFormat(), QTextCursor(block)
        tight = cursor.currentTable() or not block.text() or block == document.lastBlock()
        shape.setTopMargin(0)
        shape.setBottomMargin(0 if tight else theme.px(3 if block.textList() else 7))
        cursor.setBlockFormat(shape)
        if items := block.textList():
            style = items.format()
            style.setIndent(0)
            items.setFormat(style)
            shape.setLeftMargin(theme.px(20))
            cursor.setBlockFormat(shape)
        block = block.next()
    for frame in document.rootFrame().childFrames():
        if isinstance(frame, QTextTable):
            grid = frame.format()
            grid.setBorder(1)
            grid.setBorderCollapse(True)
            grid.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
            grid.setBorderBrush(QColor(theme.border))
            grid.setCellPadding(3)
            grid.setTopMargin(theme.px(7))
            grid.setBottomMargin(theme.px(7))
            frame.setFormat(grid)
    label = QLabel(document.toHtml())
    label.setTextFormat(Qt.TextFormat.RichText)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)
    label.setWordWrap(True)
    label.setMinimumWidth(1)
    return label
