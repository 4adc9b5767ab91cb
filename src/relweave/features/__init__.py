"""Documents to arrays, in NumPy. Training and extraction share it."""
