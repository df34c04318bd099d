"""Plots as pictures, for a report or a slide."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QBuffer, QRectF, QSize, Qt
from PySide6.QtGui import QFont, QImage, QImageWriter, QPainter
from PySide6.QtSvg import QSvgGenerator

from gui.plots.plot import Plot

DOTS_PER_INCH = 300
ZOOM = 4  # a plot 450 pixels wide prints six inches wide
MOST_PIXELS = 9000
MARGIN = 8


@dataclass
class Picture:
    name: str
    title: str
    plots: Sequence[Plot]

    def image(self) -> QImage:
        size = self._size()
        zoom = min(ZOOM, MOST_PIXELS / size.width())
        picture = QImage(size * zoom, QImage.Format.Format_RGB32)
        with QPainter(picture) as painter:
            painter.scale(zoom, zoom)
            self._paint(painter)
        # Only now, or the type would be enlarged twice.
        picture.setDotsPerMeterX(round(DOTS_PER_INCH / 0.0254))
        picture.setDotsPerMeterY(round(DOTS_PER_INCH / 0.0254))
        return picture

    def png(self) -> bytes:
        buffer = QBuffer()
        QImageWriter(buffer, b"png").write(self.image())
        return bytes(buffer.data().data())

    def svg(self) -> bytes:
        """pyqtgraph's own SVG exporter raises on the simplest plot."""
        buffer, generator, size = QBuffer(), QSvgGenerator(QSvgGenerator.SvgVersion.Svg11), self._size()
        generator.setOutputDevice(buffer)
        generator.setResolution(self.plots[0].logicalDpiX())
        generator.setSize(size)
        generator.setViewBox(QRectF(0, 0, size.width(), size.height()))
        generator.setTitle(", ".join(plot.title for plot in self.plots))
        generator.setDescription("Descent Lab")
        with QPainter(generator) as painter:
            self._paint(painter)
        return bytes(buffer.data().data())

    def _size(self) -> QSize:
        width = sum(plot.width() + MARGIN for plot in self.plots) + MARGIN
        return QSize(width, max(plot.height() + _title_height(plot) for plot in self.plots) + 2 * MARGIN)

    def _paint(self, painter: QPainter) -> None:
        size, left = self._size(), MARGIN
        unexplained = all(plot.objectName() != "curve" for plot in self.plots)  # the curve names the runs
        painter.fillRect(0, 0, size.width() + 1, size.height() + 1, self.plots[0].theme.surface)
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.TextAntialiasing)
        for plot in self.plots:
            font, top = QFont(plot.font()), _title_height(plot)
            font.setWeight(QFont.Weight.DemiBold)
            painter.setFont(font)
            painter.setPen(plot.theme.text)
            painter.drawText(
                QRectF(left, MARGIN, plot.width(), top), Qt.AlignmentFlag.AlignHCenter, plot.title
            )
            plot.export(
                painter,
                QRectF(left, MARGIN + top, plot.width(), size.height() - top - 2 * MARGIN),
                with_legend=unexplained,
            )
            left += plot.width() + MARGIN


def _title_height(plot: Plot) -> int:
    return int(plot.fontMetrics().height()) + MARGIN
