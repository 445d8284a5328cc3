"""Data in memory: a data set, the training rows that a method sees, the tasks, and preparation."""
