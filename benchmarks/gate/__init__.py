"""How the gate treats careless users, fair runs and staged plans: `python -m benchmarks.gate PATH`."""
