"""Steady, subcritical, one-dimensional flow through river sections and bridges. Lengths in m, flows in m3/s."""
