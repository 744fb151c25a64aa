"""Plots, as matplotlib figures made without pyplot."""
