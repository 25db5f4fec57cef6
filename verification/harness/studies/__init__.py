"""Real runs outside the suite: on a data set of the user, and over a grid."""
