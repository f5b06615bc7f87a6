"""A Pong in which two points win. `serve --game` takes this file."""

from dataclasses import replace

from ecs import Schedule, system
from games import pong
from games.pong.components import Paddle
from games.pong.game import SCHEDULE


@system(writes=[Paddle])
def hurry(world):
    (paddle,) = world.grid(Paddle)
    paddle.score[paddle.score == 1] = 10


HURRIED = replace(pong.PONG, schedule=Schedule(*SCHEDULE.systems, hurry))
