"""The scan's generated measures: every action and state of a player, crossed with every way of looking at it."""
