"""A bridge's scour evaluation, from stored results: its figures, the equations behind them, and its proposed codes."""
