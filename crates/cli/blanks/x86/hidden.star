# Students do not get these tests.

def check_at_random(m):
    for _ in range(20):
        # Expects whatever your solution gives.
        expect_same(m.call("double", ax = randint(0, 10000), returns = "ax"))

test("doubles any number", points = 2, routine = "double", script = check_at_random)
