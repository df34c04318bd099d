"""The window."""

import os

os.environ["PYQTGRAPH_QT_LIB"] = "PySide6"  # or pyqtgraph takes whichever Qt it finds first
