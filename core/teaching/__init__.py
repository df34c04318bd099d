"""What the app explains: a step, a failure, a comparison, a lesson."""
