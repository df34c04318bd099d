"""Contours of J as exact curves: ellipses, or pairs of parallel lines where columns are collinear."""

import numpy as np

from core.maths.cost import Matrix, Vector


def ellipse(profile: Matrix, centre: Vector, level: float, box: Matrix, points: int = 64) -> Matrix:
    """The outline of ‖profile · (p − centre)‖² ≤ level, as far as it matters inside the corners `box`.

    The points are spent on the stretch in view, so the curve stays smooth at any zoom and however long and
    thin it is. What lies further out is folded onto a margin beyond the box.
    """
    _, stiffness, axes = np.linalg.svd(profile)
    corners = (box - centre) @ axes.T
    margin = np.ptp(corners, axis=0) * 0.05
    (across_low, along_low), (across_high, along_high) = corners.min(0) - margin, corners.max(0) + margin
    if stiffness[0] == 0:
        return np.empty((0, 2))
    short = np.sqrt(level) / stiffness[0]
    long = np.sqrt(level) / max(stiffness[1], stiffness[0] * 1e-100)
    if along_low > long or along_high < -long:
        return np.empty((0, 2))
    first, last = np.arcsin(np.clip(np.array([along_low, along_high]) / long, -1, 1))
    angles = np.linspace(first, last, points)
    along, across = long * np.sin(angles), short * np.cos(angles)
    across = np.clip(np.concatenate([across, -across[::-1]]), across_low, across_high)
    outline: Matrix = np.column_stack([across, np.concatenate([along, along[::-1]])]) @ axes + centre
    return outline


def half_widths(profile: Matrix, level: float) -> Vector:
    """How far the ellipse reaches from its centre along each axis; infinite along a flat direction."""
    lengths = np.linalg.norm(profile, axis=0)
    with np.errstate(all="ignore"):
        sine = abs(np.linalg.det(profile / np.where(lengths > 0, lengths, 1.0)))
        widths: Vector = np.sqrt(level) / (lengths * sine)
    return np.where(np.isnan(widths), np.inf, widths)
