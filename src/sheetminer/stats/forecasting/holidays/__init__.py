"""How far holidays, and the days near them, move a daily series from an ordinary day."""
