"""The lecture's maps and its tangents of a Gaussian network."""
