"""Params, presets, and the names that params may use."""
