"""Real numbers as exact rationals or as balls, in which a suspected violation is confirmed."""
