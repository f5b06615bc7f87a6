"""The protocols that a server speaks with its guests: that of `net.Client`, and JSON."""
