# The program shows each key as it is typed, so the input is part of its output.
test("a prime", stdin = "13\n", stdout = "Number: 13\n13 = 13")
test("repeated factors", points = 2, stdin = "360\n", stdout = "Number: 360\n360 = 2 x 2 x 2 x 3 x 3 x 5")
test("a zero among the digits", stdin = "1010\n", matches = r"1010 = 2 x 5 x 101")
test("the largest number", points = 2, stdin = "32767\n", matches = r"32767 = 7 x 31 x 151")

# With no `stdout` or `matches`, a test expects what the solution prints.
test("a power of two", stdin = "4096\n")

for number in ["1", "32768", "100000"]:
    test("refuses " + number, stdin = number + "\n", matches = r"from 2 to 32767")
