"""Subset search, in which any search strategy can be combined with any criterion J(S) that scores a subset S."""
