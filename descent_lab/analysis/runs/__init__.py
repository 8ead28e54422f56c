"""Where a ball ended and why: its basin, its outcome, and the sentence that tells it."""
