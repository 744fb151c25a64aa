"""Model families, their training and calibration, and the compiled scorer."""
