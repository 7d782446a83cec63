"""Random streams by name, so that changing one habit leaves the person's other draws as they were."""

import numpy as np


class Streams(dict[str, np.random.Generator]):
    def __init__(self, parent: np.random.Generator) -> None:
        super().__init__()
        self._seed = int(parent.spawn(1)[0].integers(2**63))

    def __missing__(self, name: str) -> np.random.Generator:
        self[name] = np.random.default_rng([self._seed, *name.encode()])
        return self[name]
