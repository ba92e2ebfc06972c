"""Checking a hand-written loop: a probe to run it on, and an audit of what it stored."""
