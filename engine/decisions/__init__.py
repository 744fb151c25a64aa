"""From scour to decisions: margins, triggers, probabilities, measures and a plan."""
