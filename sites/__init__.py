"""The pier inventory: columns, units, gaps, and a reader for each outside format."""
