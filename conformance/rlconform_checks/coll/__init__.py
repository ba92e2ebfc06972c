"""Collectors deliver every step once, whole and in order."""
