"""Slow checks, left out of the usual table: a ten-minute run, and twenty closes in the middle of one."""

import subprocess
import sys

from tests.benchmarks.measuring import line
from tests.benchmarks.process import ROOT, python

PLAYING = """
import os, re, sys, main
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMainWindow
def beyond_the_record(lab):
    resident = int(re.search(r"VmRSS:\\s+(\\d+)", open("/proc/self/status").read())[1]) * 1024
    return (resident - lab.runs.current.record.thetas.nbytes - lab.runs.current.record.costs.nbytes) / 1e6
def act():
    window = next(w for w in QApplication.topLevelWidgets() if isinstance(w, QMainWindow))
    lab = window.lab
    {action}
run = QApplication.exec
QApplication.exec = lambda *_: (QTimer.singleShot(0, act), run())[1]
sys.exit(main.main())
"""
FOR_TEN_MINUTES = """lab.playback.set_speed(5000); lab.playback.play()
    def later():
        before = beyond_the_record(lab)
        QTimer.singleShot(600_000, lambda: print(beyond_the_record(lab) - before, lab.runs.last))
        QTimer.singleShot(640_000, window.close)
    QTimer.singleShot(15_000, later)"""
ENDLESS = "--batching", "stochastic", "--iterations", "10000000"


def lines(_folder):
    clean = 0
    for k in range(20):
        script = PLAYING.format(action=f"lab.playback.finish(); QTimer.singleShot({37 * k}, window.close)")
        done = subprocess.run(
            [sys.executable, "-c", script, *ENDLESS], cwd=ROOT, capture_output=True, timeout=60
        )
        clean += (done.returncode, done.stderr) == (0, b"")
    yield line("Closes mid-run that exit cleanly, of 20", clean, "", "", least=20)
    growth, iterations = python(PLAYING.format(action=FOR_TEN_MINUTES), *ENDLESS).split()
    yield line(
        "Growth beyond the record in a ten-minute run",
        float(growth),
        " MB",
        f"{int(iterations):,} iterations",
    )
