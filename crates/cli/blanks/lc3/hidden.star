# Students do not get these tests.

def check_at_random(m):
    for _ in range(20):
        # Expects whatever your solution gives.
        expect_same(m.call("DOUBLE", r0 = randint(0, 10000), returns = "r0"))

test("doubles any number", points = 2, routine = "DOUBLE", script = check_at_random)
