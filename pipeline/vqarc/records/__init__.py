"""The values that pass between the packages."""
