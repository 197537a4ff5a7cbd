"""Every setting, declared once. Nothing here imports NumPy, so that `lloydlab --help` is quick."""
