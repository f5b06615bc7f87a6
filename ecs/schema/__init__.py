"""What data looks like, apart from any world.

A *component* is a class of typed *fields*, and a *tag* is one with no fields. A *kind* is a
component class. A *record* is one entity's component as bytes. An *event* is a component that is
sent instead of stored, and an *input* is the component through which a seat steers its match.
"""
