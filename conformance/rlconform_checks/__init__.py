"""The checks: one module for each family of rules."""

FAMILIES = {"STEP": "step", "COLL": "coll", "NEST": "nest", "ASYNC": "async_", "WRITE": "write"}
