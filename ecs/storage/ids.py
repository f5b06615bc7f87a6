"""Generational ids, as callers give them.

An id is `generation << 27 | slot`. The world's generation counts up whenever a spawn reuses freed
slots, so an old id never names a new entity, and ids sort by age. Slot 0 is never used, which
leaves id 0 to mean "nobody".
"""

import numpy as np
from numpy.typing import ArrayLike

from ecs.errors import EntityError
from ecs.extension import lib
from ecs.schema.fields import Array

SLOT_BITS: int = lib.ECS_SLOT_BITS
SLOT_MASK = (1 << SLOT_BITS) - 1
LAST_GENERATION = (1 << (63 - SLOT_BITS)) - 1
LAST_ID = 2**63 - 1
LAST_SERIAL = 2**31 - 2
ONE_ID = frozenset({int, np.int64})
"""The types of an id that C can be handed as it is, if it lies from 1 to LAST_ID."""


def as_ids(ids: ArrayLike) -> Array:
    """Return one id or several as a flat int64 array of its own."""
    given = np.asarray(ids)
    if given.ndim > 1 or (given.dtype.kind not in "iu" and given.size):
        raise EntityError(
            f"expected an entity id or a flat array of ids, but got {given.dtype} of shape "
            f"{given.shape}; to use a mask, pass ids[mask]"
        )
    return given.astype(np.int64).ravel()


def is_single(ids: ArrayLike) -> bool:
    """Tell one id, which gets one answer, from an array of them."""
    return type(ids) is int or not np.ndim(ids)
