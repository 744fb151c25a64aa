"""Assessment: scores, envelopes, explanations and priorities."""
