"""Selectors that fit a sparse linear map W from the features to the labels, and rank by the rows of W."""
