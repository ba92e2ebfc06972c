"""Certify a user's env: the rules of the ENV family. Nothing here imports pytest."""
