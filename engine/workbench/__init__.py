"""Fit several regressors to a table, tune them, rank them against published equations, and keep the best."""
