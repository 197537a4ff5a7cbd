from collections import Counter

from lloydlab.workspace.cache import Cache


class Counting(Cache):
    def __init__(self):
        super().__init__(1000)
        self.builds = Counter()

    def use(self, key, n_bytes, parent=None):
        self.get(key, lambda: self.builds.update([key]), lambda _: n_bytes, parent)


def test_a_matrix_above_the_limit_is_built_once_while_two_people_step():
    cache, huge, small = Counting(), ("a", "matrix"), ("b", "matrix")
    for iteration in range(100):
        for matrix, n_bytes in (huge, 50_000), (small, 10):
            cache.use(matrix, n_bytes)
            cache.use((matrix[0], "drawn"), 20, matrix)
            cache.use((matrix[0], "clustering", iteration), 30, matrix)
    assert set(cache.builds.values()) == {1}


def test_what_one_request_needs_stays_however_large():
    cache, matrix = Counting(), ("a", "matrix")
    for _ in range(3):
        cache.use(matrix, 50_000)
        cache.use(("a", "drawn"), 5000, matrix)
        cache.use(("a", "clustering"), 5000, matrix)
    assert set(cache.builds.values()) == {1}


def test_what_holds_a_matrix_goes_with_it():
    cache = Counting()
    cache.use(("a", "matrix"), 50_000)
    cache.use(("a", "clustering"), 1, ("a", "matrix"))
    cache.use(("b", "matrix"), 50_000)
    cache.use(("a", "drawn"), 1, ("a", "matrix"))
    assert cache.dataset_ids() == {"b"}
