import pytest

from verify.labs.plot import draw


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("p", [1e-6, 0.001, 0.3])
def test_a_single_point_lies_in_the_middle_of_its_log_axis(run, p):
    figure = draw("", run("coverage", behaviour=(p,), runs=10).panels)
    figure.draw_without_rendering()

    assert [axes.get_xlim() for axes in figure.axes] == [(p / 2, p * 2)] * 2


def test_an_error_of_zero_turns_a_log_axis_linear(run):
    def scale(gamma):
        return draw("", run("wait-move", gamma=gamma).panels).axes[1].get_yscale()

    assert (scale(0.9), scale(0)) == ("log", "linear")
