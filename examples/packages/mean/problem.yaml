# Read n, then n integers. Print their mean.
problem_format_version: 2025-09
name: Mean
limits:
  memory: 256
