"""The search for a lower cost than Lloyd's algorithm stops at."""
