import numpy as np
import pytest

from lemmacheck.network import Distribution, linearly_separable, noisy_xor


@pytest.mark.parametrize(("dim", "margin"), [(1, 1), (2, 0.05), (7, 0.5), (3, 1)])
def test_linear_margin_is_attained_and_the_best(dim, margin):
    data = linearly_separable(50, dim, margin, 0)
    signed = data.labels[:, None] * data.inputs
    assert signed[:, 0].min() == margin
    # No unit vector has a larger margin than the length of a point in the convex hull.
    assert np.linalg.norm(signed[:2].mean(axis=0)) == pytest.approx(margin)
    assert data.labels.sum() == 0


@pytest.mark.parametrize("dim", [3, 6])
def test_xor_is_the_papers(dim):
    data = noisy_xor(dim)
    scaled = np.round(data.inputs * np.sqrt(dim - 1), 12)
    assert len(np.unique(scaled, axis=0)) == len(scaled) == 2**dim
    assert {(*x[:2], y) for x, y in zip(scaled, data.labels, strict=True)} == {
        (1, 0, 1),
        (0, 1, -1),
        (-1, 0, 1),
        (0, -1, -1),
    }
    assert (np.abs(scaled[:, 2:]) == 1).all()
    assert (data.shares == 2.0**-dim).all()


def test_a_draw_keeps_only_drawn_points_in_proportion():
    data = Distribution(np.eye(3), [1, 1, -1], [0.25, 0, 0.75])
    sample = data.draw(10**12, 0)
    assert sample.size == 10**12
    assert sample.inputs.tolist() == [[1, 0, 0], [0, 0, 1]]
    assert sample.labels.tolist() == [1, -1]
    np.testing.assert_allclose(sample.shares, [0.25, 0.75], atol=1e-5)
    assert data.draw(10**12, 0).counts[0] == sample.counts[0] != data.draw(10**12, 1).counts[0]
