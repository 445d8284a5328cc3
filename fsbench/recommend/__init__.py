"""`fsbench select`: which features of one table to keep, and what they are worth."""
