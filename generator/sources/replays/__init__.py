"""Turns replays into events, and events into timelines."""
