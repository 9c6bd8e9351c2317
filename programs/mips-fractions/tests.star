def check_gcd(m):
    for a, b, answer in [(12, 18, 6), (7, 9, 1), (0, 5, 5), (5, 0, 5), (1071, 462, 21)]:
        expect(m.call("gcd", a0 = a, a1 = b, returns = "v0"), answer)

# `expect_same` expects what the solution gave.
def check_gcd_at_random(m):
    for _ in range(20):
        factor = randint(1, 1000)
        a, b = factor * randint(1, 1000), factor * randint(1, 1000)
        expect_same(m.call("gcd", a0 = a, a1 = b, returns = "v0"))

def check_reduce(m):
    for top, bottom, answer in [(12, 18, [2, 3]), (0, 5, [0, 1]), (4, -6, [-2, 3]), (-4, -6, [2, 3])]:
        expect(m.call("reduce", a0 = top, a1 = bottom, returns = ["v0", "v1"], signed = True), answer)

test("gcd", points = 3, routine = "gcd", script = check_gcd)
test("gcd of random numbers", points = 2, routine = "gcd", script = check_gcd_at_random)

# The solution's `gcd` stands in here, so a bug in that does not cost these marks too.
test("reduce", points = 3, routine = "reduce", script = check_reduce)
test("reduce a sum", points = 2, routine = "reduce", stdin = "1\n-2\n1\n6\n", matches = r"= -1/3\b")

# What is typed is not part of the output, so the prompts run on into the answer.
PROMPTS = "Numerator: Denominator: " * 2

test("the whole program", points = 0, stdin = "1\n6\n1\n2\n", stdout = PROMPTS + "1/6 + 1/2 = 2/3")

# With no `stdout` or `matches`, a test expects what the solution prints.
test("the whole program, after a denominator of 0", points = 0, stdin = "1071\n0\n462\n355\n113\n")
