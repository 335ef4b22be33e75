"""`unstuck run`: takes an agent to a check that really passes, or hands the work back.

`session` sets a run up and closes it, `loop` climbs the ladder, `turn` watches one agent and `judge` weighs its work.
"""
