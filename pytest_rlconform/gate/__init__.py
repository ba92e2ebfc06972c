"""What has changed since a baseline, or between two runs. Nothing here imports pytest."""
