"""Carrying out a plan: the two stages, the workers that run them, their cache, and the records that they leave."""
