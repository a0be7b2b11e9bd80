"""The ledger: a page for each policy, with its versions, what was decided about them, and its metrics over time."""
