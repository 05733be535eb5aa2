import re

import gymnasium
import numpy
import pytest
from gymnasium import spaces

from arbitree.gym import GymWorld


class Scripted(gymnasium.Env):
    observation_space = spaces.Discrete(1)

    def __init__(self, space=None, ending=(False, False), info=None):
        self.action_space, self.ending, self.info = space or spaces.Discrete(1), ending, info or {}

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        return 0, {}

    def step(self, action):
        return 0, 0.0, *self.ending, dict(self.info)


gymnasium.register("Scripted-v0", Scripted, max_episode_steps=3)


def world(params, **options):
    made = GymWorld("Scripted-v0", **options)
    made.reset(0, params, 0.1)
    return made


@pytest.mark.parametrize(
    ("params", "options", "outcome"),
    [
        ({}, {}, "success"),
        ({}, {"terminated": "success"}, "failure"),
        ({"info": {"is_success": False}}, {}, "failure"),
        ({"ending": (False, True)}, {}, "failure"),
        ({"ending": (False, True)}, {"truncated": "success"}, "success"),
        ({"ending": (True, False)}, {}, "failure"),
        ({"ending": (True, False), "info": {"is_success": True}}, {}, "success"),
    ],
)
def test_an_episode_that_is_cut_off_is_no_success_by_itself(params, options, outcome):
    episode = world(params, **options)
    while episode.outcome() is None:
        episode.step([[0]])
    assert episode.outcome() == outcome


def test_an_action_fits_its_space_in_every_part():
    space = spaces.Dict(
        v=spaces.Box(-1, 1, (2,)),
        rest=spaces.Tuple([spaces.Discrete(3), spaces.MultiDiscrete([3, 3]), spaces.MultiBinary(2)]),
    )
    action = world({"space": space}).action({"v": [0.5, 1], "rest": [2.0, [1.0, 2], [True, 0]]})
    assert action["v"].dtype == numpy.float32 and list(action["v"] * 2) == [1, 2]
    assert type(action["rest"]) is tuple and type(action["rest"][0]) is int
    assert [list(part) for part in action["rest"][1:]] == [[1, 2], [1, 0]]


@pytest.mark.parametrize(
    ("space", "command", "error"),
    [
        (spaces.MultiDiscrete([3, 3]), [0.9, 1.99], "does not fit the whole numbers"),
        (spaces.MultiBinary(1), [256], "does not fit the whole numbers"),
        (spaces.Discrete(3), 3, "is outside"),
        (spaces.Discrete(3), "1", "is no number"),
        (spaces.Box(-1, 1, (2,)), [5.0, 0.0], "is outside"),
        (spaces.Box(-numpy.inf, numpy.inf, (1,)), [1e300], "is too large"),
        (spaces.Box(-1, 1, (2, 3)), [[0, 0]] * 3, "does not have the shape"),
        (spaces.Dict(v=spaces.Box(-1, 1, (2,))), {"v": [0.5]}, "`command.v` is [0.5]"),
        (spaces.Dict(v=spaces.Discrete(2)), {"v": 1, "w": 1}, "does not have just the keys"),
        (spaces.Tuple([spaces.Discrete(2)] * 2), [1, 0.5], "`command[1]` is 0.5"),
    ],
)
def test_an_action_that_does_not_fit_is_refused_by_name(space, command, error):
    with pytest.raises(ValueError, match=re.escape(error)):
        world({"space": space}).action(command)
