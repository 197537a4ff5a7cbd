"""What sets the clusters apart: summaries, profiles, distributions, rules and example rows."""
