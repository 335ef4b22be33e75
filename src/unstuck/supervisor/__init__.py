"""`unstuck run`: takes an agent to a check that really passes, or hands the work back. Start reading at `loop`."""
