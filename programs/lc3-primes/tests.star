def check_divide(m):
    for dividend, divisor in [(17, 5), (20, 4), (3, 7), (0, 1), (32767, 2)]:
        answer = m.call("DIVIDE", r0 = dividend, r1 = divisor, returns = ["r0", "r1"], changes = [])
        expect(answer, [dividend // divisor, dividend % divisor])

# `expect_same` expects what the solution gave.
def check_divide_at_random(m):
    for _ in range(20):
        expect_same(m.call("DIVIDE", r0 = randint(0, 32767), r1 = randint(1, 500), returns = ["r0", "r1"]))

def check_print_number(m):
    for number in [7, 42, 0, 1010, 32767]:
        before = len(m.output())
        m.call("PRINT_NUMBER", r0 = number)
        expect(m.output()[before:], str(number), "It printed the wrong text.")

test("DIVIDE", points = 3, routine = "DIVIDE", script = check_divide)
test("DIVIDE random numbers", points = 2, routine = "DIVIDE", script = check_divide_at_random)

# The solution's DIVIDE stands in here, so a bug in that does not cost these marks too.
test("PRINT_NUMBER", points = 3, routine = "PRINT_NUMBER", script = check_print_number)
test("PRINT_NUMBER in a product", points = 2, routine = "PRINT_NUMBER", stdin = "1010\n", matches = r"1010 = 2 x 5 x 101")

# The program shows each key as it is typed, so the input is part of its output.
test("the whole program", points = 0, stdin = "360\n", stdout = "Number: 360\n360 = 2 x 2 x 2 x 3 x 3 x 5")

# With no `stdout` or `matches`, a test expects what the solution prints.
test("the whole program, on the largest number", points = 0, stdin = "32767\n")
