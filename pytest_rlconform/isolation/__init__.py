"""Run checks where a hang or a crash costs one failure and leaves nothing behind.

The supervisor is pytest's own process. It starts a keeper, which has its own session, watches
checks and cleans up. The keeper starts a runner, which runs checks until one spoils it.
"""
