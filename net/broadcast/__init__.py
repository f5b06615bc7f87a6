"""State broadcast: the server sends every tick's state, and clients only draw it."""
