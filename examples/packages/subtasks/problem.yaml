problem_format_version: 2025-09
name: The sum from 1 to N
type: scoring
limits:
  time_limit: 1
