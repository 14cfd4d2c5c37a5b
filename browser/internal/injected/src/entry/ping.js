// Intentionally empty: the response shows that the main thread is not blocked.
