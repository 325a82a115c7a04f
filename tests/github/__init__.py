"""Stand-ins for GitHub: its API and git server, and a runner for workflows."""
