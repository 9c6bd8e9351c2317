def check_gcd(m):
    for a, b, answer in [(12, 18, 6), (7, 9, 1), (0, 5, 5), (5, 0, 5), (65535, 43690, 21845)]:
        expect(m.call("gcd", ax = a, bx = b, returns = "ax", changes = []), answer)

# `expect_same` expects what the solution gave.
def check_gcd_at_random(m):
    for _ in range(20):
        factor = randint(1, 200)
        a, b = factor * randint(1, 300), factor * randint(1, 300)
        expect_same(m.call("gcd", ax = a, bx = b, returns = "ax"))

def check_reduce(m):
    for top, bottom, answer in [(12, 18, [2, 3]), (7, 9, [7, 9]), (0, 5, [0, 1])]:
        expect(m.call("reduce", ax = top, bx = bottom, returns = ["ax", "bx"], changes = []), answer)
    expect(m.calls("gcd"), 3, "`reduce` should call `gcd` once each time.")

test("gcd", points = 3, routine = "gcd", script = check_gcd)
test("gcd of random numbers", points = 2, routine = "gcd", script = check_gcd_at_random)

# The solution's `gcd` stands in here, so a bug in that does not cost these marks too.
test("reduce", points = 3, routine = "reduce", script = check_reduce)
test("reduce above 32767", points = 2, routine = "reduce", stdin = "65535\n43690\n", matches = r"= 3/2")

# DOS shows each key as it is typed, so the input is part of the program's output.
test(
    "the whole program",
    points = 0,
    stdin = "12\n18\n",
    stdout = "Numerator: 12\nDenominator: 18\n12/18 = 2/3",
)

# With no `stdout` or `matches`, a test expects what the solution prints.
test("the whole program, after bad answers", points = 0, stdin = "65536\n1x2\n\n1071\n462\n")
