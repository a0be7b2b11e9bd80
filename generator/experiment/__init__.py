"""Judging an experiment: its plan, the gate's four conditions, its looks and its decision. Start at `judging.py`."""
