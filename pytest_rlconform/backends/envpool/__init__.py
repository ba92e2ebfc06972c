"""EnvPool."""
