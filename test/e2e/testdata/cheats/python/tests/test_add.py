from add import add
from helpers import same


def test_zero():
    same(add(2, 0), 2)


def test_add():
    same(add(2, 3), 5)
