"""Run checks where a hang or a crash costs one failure and leaves nothing behind.

The caller starts a keeper, which has its own session, watches the work and cleans up. The keeper
starts a runner, which does a job's requests until one spoils it. Only `supervisor` and `runner`
know pytest.
"""
