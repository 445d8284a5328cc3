"""The sources that methods cite: one line of bibliography.txt each, as `key: reference`."""

from pathlib import Path

_LINES = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines()
BIBLIOGRAPHY = dict(line.split(": ", 1) for line in _LINES if line)
