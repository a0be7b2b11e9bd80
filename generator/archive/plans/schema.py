"""A plan as a record stores it."""

from generator.experiment.plans.schema import Plan

__all__ = ["Plan"]
