"""Learning targets match a direct calculation."""
