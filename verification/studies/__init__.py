"""Full-size runs: those that the paper's checkers share, those on a user's data set, and those over a grid."""
