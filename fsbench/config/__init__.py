"""From a YAML file to a plan. A config is read, validated, resolved and planned, once each and in that order."""
