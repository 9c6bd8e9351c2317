# Prints a greeting. Press Run, or Step to go one line at a time.

        .data
greeting: .asciiz "Hello, world!\n"

        .text
main:   la      $a0, greeting
        li      $v0, 4                  # print the string at $a0
        syscall

        li      $v0, 10                 # exit
        syscall
