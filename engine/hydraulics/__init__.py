"""Whole hydraulic studies: many surveyed bridges at once, their pictures, and their afflux."""
