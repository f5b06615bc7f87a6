"""Playing sounds, and playing each once although a rollback repeats ticks.

A *sound* is a file, or a function that returns samples, usually built with `render.synth`. A
*voice* is one sound being played. The *mixer* adds the voices into *frames*, each a left and a
right sample, for the *device*. A *cue* is a view's request to start a sound or an effect for one
tick's event.
"""
