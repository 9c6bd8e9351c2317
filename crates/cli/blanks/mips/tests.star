# Students get these tests. Each one runs on your solution first.

def check_double(m):
    for number in [0, 1, 21]:
        expect(m.call("double", a0 = number, returns = "v0"), 2 * number)

test("doubles small numbers", points = 2, routine = "double", script = check_double)
test("the whole program", stdin = "3\n", matches = "6")
