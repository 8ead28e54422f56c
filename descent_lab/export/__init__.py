"""Code that repeats a run elsewhere. Users' text enters it only as a quoted literal."""
