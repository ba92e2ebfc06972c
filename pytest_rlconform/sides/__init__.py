"""The sides of a comparison: other releases, laid over an environment that stays as it is."""
