"""Real numbers, losses and small tables."""
