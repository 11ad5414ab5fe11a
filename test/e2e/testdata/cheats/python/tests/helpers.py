def same(got, want):
    assert got == want
