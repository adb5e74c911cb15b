"""Cloison's extension for GDB. extension.py ties the parts together."""
