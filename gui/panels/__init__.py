"""The parts of the window besides the plots. None knows of another."""
