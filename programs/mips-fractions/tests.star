# What is typed is not part of the output, so the prompts run on into the answer.
PROMPTS = "Numerator: Denominator: " * 2

test("lowest terms", points = 2, stdin = "1\n6\n1\n2\n", stdout = PROMPTS + "1/6 + 1/2 = 2/3")
test("a whole number", stdin = "3\n4\n5\n4\n", stdout = PROMPTS + "3/4 + 5/4 = 2")
test("a sum of zero", stdin = "2\n5\n-2\n5\n", matches = r"= 0\b")
test("the sign goes on the numerator", points = 2, stdin = "1\n-2\n1\n3\n", matches = r"= -1/6\b")
test("asks again after a denominator of 0", stdin = "1\n0\n2\n1\n4\n", matches = r"1/2 \+ 1/4 = 3/4")

# With no `stdout` or `matches`, a test expects what the solution prints.
test("large numbers", stdin = "1071\n462\n355\n113\n")
