"""A short YAML file -> a checked Config."""
