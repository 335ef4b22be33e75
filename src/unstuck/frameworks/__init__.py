"""Agents that run in our process. Each module needs the extra of its name, and loads it when it is imported."""
