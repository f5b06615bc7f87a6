"""The cart and pole of Barto, Sutton and Anderson, with the numbers of Gymnasium's CartPole-v1.

Every function is written for one match, so a step of its environment is one call into C:

    VectorEnv(CARTPOLE, 1024, discrete=True, max_episode_steps=500)
"""

import math

from ecs import F32, F64, I32, U8, Component, Game, Input, OneMatch, Results, Schedule, held, rule

GRAVITY, FORCE, SECONDS = 9.8, 10.0, 0.02
POLE_MASS, TOTAL_MASS, HALF_LENGTH = 0.1, 1.1, 0.5
TRACK, LEAN = 2.4, math.radians(12)
"""How far the cart may stray, and the pole may lean."""


class Push(Input):
    right: U8 = held(0, 1)


class Cart(Component):
    x: F64
    speed: F64
    angle: F64
    spin: F64
    steps: I32


class Sight(Component):
    x: F32
    speed: F32
    angle: F32
    spin: F32


def set_up(match: OneMatch) -> None:
    match.spawn(
        Cart(
            x=match.roll("x") / 10 - 0.05,
            speed=match.roll("speed") / 10 - 0.05,
            angle=match.roll("angle") / 10 - 0.05,
            spin=match.roll("spin") / 10 - 0.05,
        )
    )


@rule
def balance(match: OneMatch, cart: Cart) -> None:
    force = FORCE * (2 * match.player(0, Push).right - 1)
    sine, cosine = math.sin(cart.angle), math.cos(cart.angle)
    thrust = (force + POLE_MASS * HALF_LENGTH * cart.spin * cart.spin * sine) / TOTAL_MASS
    inertia = HALF_LENGTH * (4 / 3 - POLE_MASS * cosine * cosine / TOTAL_MASS)
    tipping = (GRAVITY * sine - cosine * thrust) / inertia
    cart.x += SECONDS * cart.speed
    cart.speed += SECONDS * (thrust - POLE_MASS * HALF_LENGTH * tipping * cosine / TOTAL_MASS)
    cart.angle += SECONDS * cart.spin
    cart.spin += SECONDS * tipping
    cart.steps += 1


def results(match: OneMatch) -> Results:
    cart = match.single(Cart)
    return Results(
        score=(cart.steps,), over=abs(cart.x) > TRACK or abs(cart.angle) > LEAN, winner=0
    )


def see(match: OneMatch, seat: int) -> Sight:
    cart = match.single(Cart)
    return Sight(x=cart.x, speed=cart.speed, angle=cart.angle, spin=cart.spin)


CARTPOLE = Game(
    name="cartpole",
    rules_version=1,
    tick_rate=50,
    seats=1,
    input=Push,
    setup=set_up,
    schedule=Schedule(balance),
    results=results,
    observe=see,
)
