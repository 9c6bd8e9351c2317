# Adds two fractions, and prints the sum in its lowest terms.
#
# Type four whole numbers, each on a line of its own. 1, 6, 1 and 2 give
#
#     1/6 + 1/2 = 2/3
#
# The routines follow the usual convention. Arguments go in $a0 and $a1, and
# results come back in $v0 and $v1. A routine may change the $a, $t and $v
# registers, and must leave $s0-$s7 and $sp as it found them.

        .eqv    PRINT_INTEGER 1         # syscall numbers, which go in $v0
        .eqv    PRINT_STRING 4
        .eqv    READ_INTEGER 5
        .eqv    EXIT 10

# Prints the string that starts at a label.
        .macro  print (%label)
        la      $a0, %label
        li      $v0, PRINT_STRING
        syscall
        .end_macro

        .data
ask_numerator:   .asciiz "Numerator: "
ask_denominator: .asciiz "Denominator: "
not_zero:        .asciiz "A denominator cannot be 0.\n"
slash:           .asciiz "/"
plus:            .asciiz " + "
equals:          .asciiz " = "
newline:         .asciiz "\n"

        .text
        .globl  main
main:
        jal     read_fraction           # the first fraction is $s0/$s1
        move    $s0, $v0
        move    $s1, $v1
        jal     read_fraction           # the second is $s2/$s3
        move    $s2, $v0
        move    $s3, $v1

        move    $a0, $s0
        move    $a1, $s1
        jal     print_fraction
        print   (plus)
        move    $a0, $s2
        move    $a1, $s3
        jal     print_fraction
        print   (equals)

        # a/b + c/d is (ad + cb)/bd. `mulo` and `add` stop the program if a
        # result is too large for a register, so it never prints a wrong sum.
        mulo    $t0, $s0, $s3
        mulo    $t1, $s2, $s1
        add     $a0, $t0, $t1
        mulo    $a1, $s1, $s3
        jal     reduce
        move    $a0, $v0
        move    $a1, $v1
        jal     print_fraction
        print   (newline)

        li      $v0, EXIT
        syscall

# Asks for a fraction.
# Returns: $v0 = numerator, $v1 = denominator, which is not 0
read_fraction:
        print   (ask_numerator)
        li      $v0, READ_INTEGER
        syscall
        move    $t0, $v0                # the next syscall needs $v0
read_denominator:
        print   (ask_denominator)
        li      $v0, READ_INTEGER
        syscall
        bnez    $v0, read_done
        print   (not_zero)
        j       read_denominator
read_done:
        move    $v1, $v0
        move    $v0, $t0
        jr      $ra

# Prints a fraction. A whole number is printed with no "/1".
# Takes: $a0 = numerator, $a1 = denominator
print_fraction:
        li      $v0, PRINT_INTEGER
        syscall
        beq     $a1, 1, print_done
        print   (slash)
        move    $a0, $a1
        li      $v0, PRINT_INTEGER
        syscall
print_done:
        jr      $ra

# Puts a fraction in its lowest terms, with any minus sign on the numerator.
# Takes:   $a0 = numerator, $a1 = denominator, which is not 0
# Returns: $v0 = numerator, $v1 = denominator
reduce:
        # BEGIN SOLUTION
        addi    $sp, $sp, -12           # `jal` changes $ra, and `gcd` may change
        sw      $ra, 8($sp)             # $a0 and $a1, so keep all three
        sw      $a0, 4($sp)
        sw      $a1, 0($sp)

        abs     $a0, $a0
        abs     $a1, $a1
        jal     gcd
        move    $t0, $v0                # $t0 = what to divide both parts by

        lw      $a0, 4($sp)
        lw      $a1, 0($sp)
        bgtz    $a1, reduce_divide
        neg     $t0, $t0                # this moves the sign to the numerator
reduce_divide:
        div     $v0, $a0, $t0
        div     $v1, $a1, $t0

        lw      $ra, 8($sp)
        addi    $sp, $sp, 12
        # END SOLUTION
        jr      $ra

# The greatest common divisor, by Euclid's rule: gcd(a, 0) is a, and otherwise
# gcd(a, b) is gcd(b, the remainder of a / b).
# Takes:   $a0 = a, $a1 = b, neither negative
# Returns: $v0
gcd:
        # BEGIN SOLUTION
        bnez    $a1, gcd_recurse
        move    $v0, $a0
        jr      $ra
gcd_recurse:
        addi    $sp, $sp, -4            # each call keeps its own return address
        sw      $ra, 0($sp)
        divu    $a0, $a1                # the remainder goes to HI
        move    $a0, $a1
        mfhi    $a1
        jal     gcd                     # its answer, in $v0, is ours too
        lw      $ra, 0($sp)
        addi    $sp, $sp, 4
        # END SOLUTION
        jr      $ra
