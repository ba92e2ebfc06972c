"""Resets restart what was asked for, and nothing else."""
