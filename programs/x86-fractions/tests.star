# DOS shows each key as it is typed, so the input is part of the program's output.
test(
    "reduces a fraction",
    points = 2,
    stdin = "12\n18\n",
    stdout = "Numerator: 12\nDenominator: 18\n12/18 = 2/3",
)
test("already in lowest terms", stdin = "7\n9\n", matches = r"7/9 = 7/9")
test("zero on top", stdin = "0\n5\n", matches = r"0/5 = 0/1")
test("numbers above 32767", points = 2, stdin = "65535\n43690\n", matches = r"= 3/2")
test("zero below", stdin = "1\n0\n", matches = r"cannot be 0")

# With no `stdout` or `matches`, a test expects what the solution prints.
test("many steps of Euclid's rule", stdin = "1071\n462\n")

for answer in ["65536", "1x2", ""]:
    test("asks again after '" + answer + "'", stdin = answer + "\n4\n8\n", matches = r"4/8 = 1/2")
