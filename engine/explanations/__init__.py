"""Why a pier's scour is what it is, and what drives a model."""
