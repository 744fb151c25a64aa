"""A state's scour programme from its bridge inventory: what to evaluate, watch and mend first."""
