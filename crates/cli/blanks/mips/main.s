# Reads a number, and prints twice that.

        .text
main:   li      $v0, 5                  # read an integer into $v0
        syscall
        move    $a0, $v0
        jal     double

        move    $a0, $v0
        li      $v0, 1                  # print the integer in $a0
        syscall

        li      $v0, 10                 # exit
        syscall

# $v0 = twice $a0.
double:
        # BEGIN SOLUTION
        addu    $v0, $a0, $a0
        # END SOLUTION
        jr      $ra
