"""The further rules of the Arcade style.

*Turbo* is a sprint that draws on a bar. A player who jumps at speed near the rim *soars* to it, on
a fixed path: with the ball that is a *dunk*, and without it they wait for a *lob*, which makes an
*alley-oop*. A *pump fake* looks like the start of a jump shot. A defender who jumps, or swipes in
vain, is *off balance* for a while. A *shove* may *floor* an opponent, who is then *down*, unless
they *slip* it with a spin. A player with three baskets in a row is *hot*.
"""

__all__: list[str] = []
