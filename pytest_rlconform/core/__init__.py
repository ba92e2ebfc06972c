"""What checks, backends and the reference share. Needs NumPy and the standard library only."""
