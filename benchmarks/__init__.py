"""Speed as ratios to a baseline in the same run. docs/speed.md has the commands and figures."""
