"""Adapters, one package for each library."""
