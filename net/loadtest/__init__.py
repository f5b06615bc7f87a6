"""The clients of `backcourt loadtest`, with which a host sizes their own server.

- A *light client* speaks the real protocol over QUIC, but simulates nothing.
- A *script* is some seconds of made-up controls, which a light client sends in a loop.
- The *generator* fills rooms with light clients, and gives each a *turn* once a tick.
- The *target* is the server under test, with its IP address and certificate already checked.
"""
