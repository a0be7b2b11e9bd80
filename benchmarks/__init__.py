"""Speed and calibration benchmarks. docs/performance.md and docs/statistics.md have the figures."""
