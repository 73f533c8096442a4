import pytest
from tests.core.simulator.test_planner import from_starter


@pytest.mark.parametrize(
    ("message", "coefficients"),
    [
        ("Solve x^2 - 5x + 6 = 0", "1, -5, 6"),
        ("2x² + 3x = 5 を解いて", "2, 3, -5"),
        ("solve -0.5*X**2 - X + 4", "-0.5, -1, 4"),
        ("What are the roots of x^2=9?", "1, 0, -9"),
        ("Solve 2x + 3 = 11", "0, 2, -8"),
    ],
)
def test_an_equation_gives_its_coefficients(message, coefficients):
    assert from_starter("tutor", "en", message) == f"solve_quadratic({coefficients})"
