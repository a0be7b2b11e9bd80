"""What must be shown before a `better` candidate wins: one module for each condition. docs/gate.md explains."""
