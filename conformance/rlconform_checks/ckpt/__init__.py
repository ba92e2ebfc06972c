"""A saved buffer comes back whole, and goes on as it would have."""
