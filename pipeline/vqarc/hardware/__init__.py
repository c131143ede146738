"""Devices, and the layers that are fastest on each."""
