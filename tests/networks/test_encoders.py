import numpy as np
import pytest
import torch
from gymnasium.spaces import Box
from torch import nn

from rlx.errors import RlxError
from rlx.networks import Auto, Cnn, Mlp
from rlx.networks.encoders import Convolution
from rlx.networks.heads import QNetwork
from rlx.networks.normalise import Standardise
from tests.toys import BATCH_NORM_CNN, Static, assemble, composed, pictures


@pytest.mark.parametrize(
    ("space", "given", "expected"),
    [
        (pictures(1, 2), [255, 51], [1, 0.2]),
        (Box(-255, 255, (1, 2), np.int16), [-255, 51], [-1, 0.2]),
        (Box(-500, 500, (1, 2)), [-255, 51], [-255, 51]),
    ],
)
def test_pixels_are_scaled_and_features_are_not(space, given, expected):
    observations = torch.from_numpy(np.array([[given]], space.dtype))
    assert Mlp(space, [])(observations)[0].tolist() == pytest.approx(expected)


@pytest.mark.parametrize("colours", [(), (3,)])
def test_a_cnn_convolves_over_height_and_width_with_time_and_colour_as_channels(colours):
    torch.manual_seed(0)
    cnn = Cnn(pictures(2, 7, 10, *colours), [Convolution(4, 3, 2)], [])
    observations = torch.randint(256, (5, 2, 7, 10, *colours), dtype=torch.uint8)
    planes = [
        frame[..., colour] if colours else frame
        for frame in observations.unbind(1)
        for colour in range(3 if colours else 1)
    ]
    weight, bias = cnn.parameters()
    maps = nn.functional.conv2d(torch.stack(planes, 1) / 255, weight, bias, stride=2).relu()
    torch.testing.assert_close(cnn(observations), maps.permute(0, 2, 3, 1).flatten(1))
    assert cnn.features == 4 * 3 * 4


def test_a_cnn_leaves_float_observations_as_they_were():
    observations = torch.full((1, 1, 4, 4), 255.0)
    Cnn(pictures(1, 4, 4), [Convolution(1, 3, 1)], [])(observations)
    assert (observations == 255).all()


@pytest.mark.parametrize(
    ("recipe", "space", "actions", "weights"),
    [
        # 416 + 12,832 + 25,632 in convolutions, 160 in batch norm, and (32 * 2 * 6 + 1) * 3
        (["experiment=neon_paper"], pictures(1, 40, 71), 3, 40_195),
        (["experiment=invaders_blog"], Box(-1, 1, (1, 24)), 4, 2500 + 2 * 10_100 + 404),
        (["env=atari", "env.id=Pong"], pictures(4, 84, 84), 18, 1_693_362),
    ],
)
def test_published_networks_have_their_published_size(recipe, space, actions, weights):
    frames = {"stack": {"_target_": "rlx.preprocess.Stack", "frames": space.shape[0]}}
    frame_space = Box(space.low[0], space.high[0], dtype=space.dtype)
    changes = {"network": composed(*recipe).network, "preprocess": frames}
    encoder = assemble(lambda: Static(frame_space), changes).agent.network.encoder
    network = QNetwork(encoder, actions, quantiles=1, dueling=False)
    assert sum(parameter.numel() for parameter in network.parameters()) == weights


def test_a_cnn_on_vectors_points_to_the_mlp():
    with pytest.raises(RlxError, match=r"needs pictures.*network=mlp"):
        assemble(Static, {"network": BATCH_NORM_CNN})


def test_a_picture_too_small_for_the_cnn_names_the_step_that_made_it():
    tiny = {"tiny": {"_target_": "rlx.preprocess.Resize", "width": 5, "height": 2}}
    with pytest.raises(RlxError, match=r"preprocess\.tiny.*5x2.*kernel is 3"):
        assemble(lambda: Static(pictures(9, 9)), {"network": BATCH_NORM_CNN, "preprocess": tiny})


def test_dueling_adds_the_value_to_centred_advantages_for_each_quantile():
    network = QNetwork(Mlp(Box(0, 1, (1, 1)), []), actions=3, quantiles=2, dueling=True)
    network.head.bias.data = torch.tensor([10.0, 20, 1, 0, 2, 0, 6, 3])
    assert network(torch.zeros(1, 1, 1)).tolist() == [[[8, 19], [9, 19], [13, 22]]]


def test_standardise_learns_each_inputs_mean_and_deviation():
    torch.manual_seed(0)
    layer, mean, deviation = Standardise(2), torch.tensor([500, -0.01]), torch.tensor([40, 1e-3])
    for _ in range(100):
        layer(mean + deviation * torch.randn(64, 2))
    assert layer.eval()((mean + 2 * deviation)[None])[0].tolist() == pytest.approx([2, 2], abs=0.1)


def test_standardise_bounds_an_input_that_was_constant_so_far():
    layer = Standardise(1)
    layer(torch.zeros(8, 1))
    assert layer.eval()(torch.tensor([[0.0], [1.0], [-1.0]])).tolist() == [[0], [10], [-10]]


def test_the_auto_network_is_indifferent_to_the_units_of_float_pictures():
    def features(observations, **options):
        torch.manual_seed(0)
        space = Box(-np.inf, np.inf, (1, 6, 6, 3))
        return Auto(space, [Convolution(2, 3, 1)], [8], **options)(observations)

    small = torch.randn(32, 1, 6, 6, 3, generator=torch.Generator().manual_seed(0))
    large = 500 + 100 * small
    torch.testing.assert_close(features(large), features(small), atol=1e-3, rtol=0)
    assert not features(large, standardise_pictures=False).allclose(features(small), atol=0.1)


def test_the_auto_network_reads_its_convolutions_only_for_pictures():
    layers = [Convolution(2, 3, 1)], [8]
    assert "convolutions" in Auto(Box(0, 1, (1, 4)), *layers).unused_settings()
    assert "convolutions" not in Auto(pictures(1, 6, 6), *layers).unused_settings()
