"""The clients of `backcourt loadtest`, with which a host sizes their own server.

- A *light client* speaks the real protocol, but simulates nothing.
- A *script* is some minutes of made-up controls, which a light client sends in a loop.
- A *crowd* is the light clients that take their *turn* at one moment of each tick, all at once.
- The *generator* fills rooms with light clients, in several crowds.
- The *target* is the server under test, with its IP address and certificate already checked.
"""
