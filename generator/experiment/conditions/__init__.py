"""What must be shown before a `better` candidate wins: one module for each condition. docs/comparisons.md explains."""
