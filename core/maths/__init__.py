"""The mathematics: numpy only, with no prose and no input or output."""
